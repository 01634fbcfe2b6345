package text

import (
	"bytes"
	"fmt"

	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/plugins/exttype/temporal"
)

// sighting is a value and where it was, kept for a message.
type sighting struct {
	line  int
	value string
	// file is set if there are several.
	file string
}

func (s *sighting) seen() bool { return s.line > 0 }

// note keeps the first sighting.
func (s *sighting) note(line int, value []byte) {
	const longest = 200
	if !s.seen() {
		*s = sighting{line: line, value: string(value[:min(len(value), longest)])}
	}
}

func (s sighting) String() string {
	return fmt.Sprintf("%.40q on line %d", s.value, s.line) + pick(s.file != "", " of "+s.file, "")
}

// reading is one way to read a column's values, and how far it has held.
type reading struct {
	fitted int
	misfit sighting
}

func (r *reading) holds() bool { return r.fitted > 0 && !r.misfit.seen() }

// patience is how many values are tried under a reading that has failed. They tell a column
// with a stray value from one that is simply text.
const patience = 100

func (r *reading) record(fits bool, line int, value []byte) bool {
	if fits {
		r.fitted++
	} else {
		r.misfit.note(line, value)
	}
	return fits
}

// guess gathers what the values of a column could be.
type guess struct {
	// values counts those that were seen, and before those of the guess that this one was forked from.
	values, before int
	// isText says that nothing else is left to try, and isNumber that only numbers are.
	isText, isNumber bool
	// tried counts the values that were tried as anything but text.
	tried                int
	bools                reading
	point, comma         numberReading
	dayFirst, monthFirst momentReading
	// nonFinite counts the values that spell NaN or an infinity.
	nonFinite int
	// withPoint, withComma and withSpace are the first numerals that have those marks.
	withPoint, withComma, withSpace sighting
	// withUnit is the first value, if it is a numeral with a currency or percent sign.
	withUnit sighting
	// swappable is the first date that is another with its day and month swapped.
	swappable sighting
}

func (g *guess) alive(r *reading) bool { return g.before+g.values <= patience || !r.misfit.seen() }

// seeCell takes a trimmed value that may be of any type.
func (g *guess) seeCell(s []byte, line int, scratch *number) {
	g.values++
	numbers := g.alive(&g.point.reading) || g.alive(&g.comma.reading)
	bools := g.alive(&g.bools)
	moments := g.alive(&g.dayFirst.reading) || g.alive(&g.monthFirst.reading)
	if numbers {
		g.seeNumber(s, line, scratch)
	}
	if bools {
		g.bools.record(isOneOf(s, "true", "false"), line, s)
	}
	if moments {
		g.seeMoment(s, line)
	}
	g.isText, g.isNumber = !numbers && !bools && !moments, numbers && !bools && !moments
}

// seePlain takes a plain number in place of seeCell, if it can show nothing new but its size.
func (g *guess) seePlain(n plainNumber) bool {
	// One with a point is that only once the other mark has failed.
	if !g.isNumber || n.scale > 0 && (!g.withPoint.seen() || !g.comma.misfit.seen()) {
		return false
	}
	g.values++
	g.tried = g.values
	if g.point.addPlain(n); n.scale == 0 {
		g.comma.addPlain(n)
	}
	return true
}

func (g *guess) seeNumber(s []byte, line int, n *number) {
	g.tried = g.values
	if !isDigit(s[len(s)-1]) && isNonFinite(s) {
		g.seeNonFinite()
		return
	}
	possible := !isIdentifier(s)
	fits := g.point.record(possible && n.parse(s, '.'), line, s)
	if fits {
		g.point.add(n)
	}
	if fits && n.integer && len(n.text) == len(s) { // it has no marks, so reads the same either way
		g.comma.fitted++
		g.comma.add(n)
		return
	}
	if g.alive(&g.comma.reading) && g.comma.record(possible && n.parse(s, ','), line, s) {
		g.comma.add(n)
	}
	if !fits && g.before+g.values == 1 && hasUnit(s, n) {
		g.withUnit.note(line, s)
	}
	if !g.withPoint.seen() && bytes.IndexByte(s, '.') >= 0 {
		g.withPoint.note(line, s)
	}
	if !g.withComma.seen() && bytes.IndexByte(s, ',') >= 0 {
		g.withComma.note(line, s)
	}
	if !g.withSpace.seen() && bytes.IndexByte(s, ' ') >= 0 {
		g.withSpace.note(line, s)
	}
}

func (g *guess) seeNonFinite() {
	g.nonFinite++
	g.point.nonFinite, g.comma.nonFinite = true, true
}

func (g *guess) seeMoment(s []byte, line int) {
	g.tried = g.values
	m, ok := parseMoment(s, DayFirst)
	swapped, swappedOK := &m, ok
	if m.ordered {
		other, ok := parseMoment(s, MonthFirst)
		swapped, swappedOK = &other, ok
	}
	g.dayFirst.record(ok && g.dayFirst.add(&m, line, s), line, s)
	g.monthFirst.record(swappedOK && g.monthFirst.add(swapped, line, s), line, s)
	if ok && swappedOK && m.seconds != swapped.seconds {
		g.swappable.note(line, s)
	}
}

// numberReading is a column as numbers with one decimal mark.
type numberReading struct {
	reading
	// whole and scale are the most digits before and after the point.
	whole, scale                              int
	fractional, nonFinite, notInt64, notFloat bool
}

func (r *numberReading) add(n *number) {
	r.whole, r.scale = max(r.whole, n.point), max(r.scale, n.scale)
	r.fractional = r.fractional || !n.integer
	r.notInt64 = r.notInt64 || n.integer && !n.fitsInt64()
	r.notFloat = r.notFloat || !n.fitsFloat()
}

func (r *numberReading) addPlain(n plainNumber) {
	r.fitted++
	r.whole, r.scale = max(r.whole, n.whole), max(r.scale, n.scale)
	r.fractional = r.fractional || n.scale > 0
}

// dtype returns the type that holds every digit of the numbers, if one does.
func (r *numberReading) dtype() (dtype.DType, bool) {
	const commonPrecision = 38
	switch integers := !r.fractional && !r.nonFinite; {
	case integers && !r.notInt64:
		return dtype.I64.DType(), true
	case !integers && !r.notFloat:
		return dtype.F64.DType(), true
	}
	dt, err := dtype.Decimal(max(r.whole+r.scale, commonPrecision), r.scale)
	return dt, err == nil && !r.nonFinite
}

// momentReading is a column as dates or times, with one order of day and month.
type momentReading struct {
	reading
	first     moment
	earliest  sighting
	hasClock  bool
	places    int
	farthest  int64
	shortYear sighting
}

// add reports whether m is of a kind with those before it.
func (r *momentReading) add(m *moment, line int, s []byte) bool {
	if !r.earliest.seen() {
		r.first = *m
		r.earliest.note(line, s)
	}
	if m.shortYear {
		r.shortYear.note(line, s)
	}
	r.hasClock, r.places, r.farthest = r.hasClock || m.hasClock, max(r.places, m.places), max(r.farthest, m.seconds, -m.seconds)
	return m.isLike(r.first)
}

// dtype returns the type that holds every digit of the moments, if one does.
func (r *momentReading) dtype() (dt dtype.DType, ok bool) {
	const farthestInNanoseconds = (1<<63 - 1) / 1_000_000_000
	unit := []temporal.Unit{temporal.Seconds, temporal.Milliseconds, temporal.Microseconds, temporal.Nanoseconds}[(r.places+2)/3]
	var err error
	switch {
	case !r.hasClock:
		dt, err = temporal.Date(temporal.Days)
	case !r.first.hasDate:
		dt, err = temporal.Time(unit)
	case r.first.zoned:
		dt, err = temporal.Timestamp(unit, "UTC")
	default:
		dt, err = temporal.Timestamp(unit, "")
	}
	return dt, err == nil && (unit != temporal.Nanoseconds || r.farthest < farthestInNanoseconds)
}
