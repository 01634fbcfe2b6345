package text

import (
	"cmp"

	"github.com/vortex/vortex/format"
)

// The chunks of a file, and the files of a table, are surveyed apart. This file joins what was found.
// Where a file is named, it is that of the later findings.

func (s *sighting) merge(later sighting, file string) {
	if !s.seen() && later.seen() {
		*s = later
		s.file = cmp.Or(s.file, file)
	}
}

func (r *reading) merge(later *reading, file string) {
	r.fitted += later.fitted
	r.misfit.merge(later.misfit, file)
}

func (r *numberReading) merge(later *numberReading, file string) {
	r.reading.merge(&later.reading, file)
	r.whole, r.scale = max(r.whole, later.whole), max(r.scale, later.scale)
	r.fractional, r.nonFinite = r.fractional || later.fractional, r.nonFinite || later.nonFinite
	r.notInt64, r.notFloat = r.notInt64 || later.notInt64, r.notFloat || later.notFloat
}

func (r *momentReading) merge(later *momentReading, file string) {
	if !r.earliest.seen() {
		r.first = later.first
	} else if later.earliest.seen() && !later.first.isLike(r.first) {
		r.misfit.merge(later.earliest, file)
	}
	r.reading.merge(&later.reading, file)
	r.earliest.merge(later.earliest, file)
	r.shortYear.merge(later.shortYear, file)
	r.hasClock, r.places, r.farthest = r.hasClock || later.hasClock, max(r.places, later.places), max(r.farthest, later.farthest)
}

func (g *guess) merge(later *guess, file string) {
	if g.values == 0 {
		g.withUnit.merge(later.withUnit, file)
	}
	g.values += later.values
	g.tried += later.tried
	g.nonFinite += later.nonFinite
	g.bools.merge(&later.bools, file)
	g.point.merge(&later.point, file)
	g.comma.merge(&later.comma, file)
	g.dayFirst.merge(&later.dayFirst, file)
	g.monthFirst.merge(&later.monthFirst, file)
	g.withPoint.merge(later.withPoint, file)
	g.withComma.merge(later.withComma, file)
	g.withSpace.merge(later.withSpace, file)
	g.swappable.merge(later.swappable, file)
}

// fork returns a guess for later values, which knows what g knows and has counted nothing.
func (g guess) fork() guess {
	g.before += g.values
	g.values, g.tried, g.nonFinite = 0, 0, 0
	for _, r := range []*reading{&g.bools, &g.point.reading, &g.comma.reading, &g.dayFirst.reading, &g.monthFirst.reading} {
		r.fitted = 0
	}
	return g
}

func (sh *shape) fork() *shape {
	later := &shape{guess: sh.guess.fork(), name: sh.name, kinds: sh.kinds, earliest: sh.earliest, odd: sh.odd}
	if sh.element != nil {
		later.element = sh.element.fork()
	}
	for _, field := range sh.fields {
		later.adopt(field.fork())
	}
	return later
}

func (sh *shape) merge(later *shape, file string, depth int) error {
	sh.guess.merge(&later.guess, file)
	if sh.kinds != 0 && later.kinds&^(sh.kinds|jsonNonFinite) != 0 && !later.odd.seen() {
		sh.odd.merge(later.earliest, file)
	}
	sh.earliest.merge(later.earliest, file)
	sh.odd.merge(later.odd, file)
	sh.kinds |= later.kinds
	sh.objects += later.objects
	sh.members += later.members
	if later.element != nil {
		if sh.element == nil {
			sh.element = &shape{name: sh.name}
		}
		if err := sh.element.merge(later.element, file, depth+1); err != nil {
			return err
		}
	}
	for _, field := range later.fields {
		own := sh.byName[field.name]
		if own == nil {
			own = sh.addField(field.name)
		}
		if err := own.merge(field, file, depth+1); err != nil {
			return err
		}
	}
	switch {
	case depth > 0 && (sh.kinds&jsonFreeform != 0 || len(sh.fields) > maxShapeKeys):
		sh.becomeFreeform()
	case depth == 0 && sh.countShapes() > 2*maxColumns, len(sh.fields) > maxColumns:
		return errTooManyKeys
	}
	return nil
}

var errTooManyKeys = format.Limitf("the rows have more than %d different keys", maxColumns)
