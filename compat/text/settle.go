package text

import (
	"fmt"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
)

// spelling is how a column's numbers and dates are written.
type spelling struct {
	mark  byte
	order DateOrder
}

// settler turns guesses into types. What one column leaves open, the others of the file may settle.
type settler struct {
	options   ReadOptions
	delimiter byte
	// These say what some column has proved to be in use.
	point, comma, dayFirst, monthFirst bool
	notes                              []string
	// given has the types of the options' schema, and spellings what has been settled.
	given     map[string]dtype.DType
	spellings []spelling
}

func newSettler(o ReadOptions) *settler {
	s := &settler{options: o, given: map[string]dtype.DType{}}
	for _, f := range slices.Backward(o.Schema) {
		s.given[f.Name] = f.DType
	}
	return s
}

func (s *settler) notef(note string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(note, args...))
}

// learn takes the evidence of all the columns.
func (s *settler) learn(columns *shape) {
	columns.walk(func(sh *shape) { s.learnFrom(&sh.guess) })
}

func (s *settler) learnFrom(g *guess) {
	s.point = s.point || g.point.holds() && !g.comma.holds()
	s.comma = s.comma || g.comma.holds() && !g.point.holds() && g.withComma.seen() && s.delimiter != ','
	s.dayFirst = s.dayFirst || g.dayFirst.holds() && !g.monthFirst.holds()
	s.monthFirst = s.monthFirst || g.monthFirst.holds() && !g.dayFirst.holds()
}

// spell returns the spelling of a column whose type is given.
func (s *settler) spell(name string, g *guess, dt dtype.DType) (sp spelling, err error) {
	switch sp.mark = '.'; {
	case isNumeric(dt):
		sp.mark = s.mark(name, g)
	case isTemporal(dt):
		sp.order, err = s.order(name, g)
	}
	return sp, err
}

func (s *settler) mark(name string, g *guess) byte {
	switch {
	case s.options.DecimalMark != 0:
		return s.options.DecimalMark
	case !g.point.holds() || !g.comma.holds():
		return pick(g.comma.fitted > g.point.fitted && (s.delimiter != ',' || g.comma.holds()), byte(','), '.')
	case !g.withComma.seen() && !g.withPoint.seen():
		return '.'
	case s.point != s.comma:
		return pick(s.comma, byte(','), '.')
	}
	mark, grouped := byte('.'), g.withComma
	if s.delimiter == ';' {
		mark, grouped = ',', g.withPoint
	}
	if grouped.seen() {
		s.notef("column %q: %s is read with a thousands separator; if that is a decimal mark, pass ReadOptions.DecimalMark %c",
			name, grouped, pick(mark == '.', ',', '.'))
	}
	return mark
}

func (s *settler) order(name string, g *guess) (DateOrder, error) {
	switch {
	case s.options.DateOrder != "":
		return s.options.DateOrder, nil
	case !g.dayFirst.holds() || !g.monthFirst.holds() || !g.swappable.seen():
		return pick(g.monthFirst.fitted > g.dayFirst.fitted, MonthFirst, DayFirst), nil
	case s.dayFirst != s.monthFirst:
		return pick(s.monthFirst, MonthFirst, DayFirst), nil
	}
	return "", format.Invalidf("column %q: the date %s is ambiguous, as the day or the month may come first; settle it with ReadOptions.DateOrder dmy or ReadOptions.DateOrder mdy",
		name, g.swappable)
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// infer returns the type of a column, which is text unless another holds all its values.
func (s *settler) infer(name string, g *guess) (dt dtype.DType, sp spelling, err error) {
	var why string
	switch sp.mark = '.'; {
	case g.bools.holds():
		dt = dtype.Bool()
	case g.values > 0 && g.nonFinite == g.values:
		dt = dtype.F64.DType()
	case g.point.holds() || g.comma.holds():
		sp.mark = s.mark(name, g)
		dt, why = s.numberType(g, sp.mark)
	case (g.dayFirst.holds() || g.monthFirst.holds()) && g.dayFirst.shortYear.seen() && s.options.DateOrder == "":
		why = fmt.Sprintf("%s has no century; ReadOptions.DateOrder reads it as a date", g.dayFirst.shortYear)
	case g.dayFirst.holds() || g.monthFirst.holds():
		if sp.order, err = s.order(name, g); err == nil {
			dt, why = momentType(pick(sp.order == MonthFirst, &g.monthFirst, &g.dayFirst))
		}
	default:
		dt, why = dtype.UTF8(), strayValue(g)
	}
	if why != "" {
		dt = dtype.UTF8()
		s.notef("column %q is read as text, because %s", name, why)
	}
	return dt.AsNullable(), sp, err
}

func (s *settler) numberType(g *guess, mark byte) (dt dtype.DType, whyNot string) {
	r := pick(mark == ',', &g.comma, &g.point)
	dt, ok := r.dtype()
	switch {
	case !r.holds():
		return dt, fmt.Sprintf("%s is not a number", r.misfit)
	case mark == ',' && s.options.DecimalMark == 0 && !s.comma && !g.point.holds():
		// Between commas, "1,2" is as often a list. With no comma, 10.100.100.200 is no number.
		return dt, fmt.Sprintf("%s is a number only with ReadOptions.DecimalMark ,", g.point.misfit)
	case g.withSpace.seen() && !r.fractional && s.options.DecimalMark == 0:
		// Spaces group telephone numbers as often as thousands.
		return dt, fmt.Sprintf("%s is a number only with ReadOptions.DecimalMark or ReadOptions.Schema", g.withSpace)
	case !ok:
		return dt, "no type of number holds all its digits"
	}
	return dt, ""
}

func momentType(r *momentReading) (dt dtype.DType, whyNot string) {
	dt, ok := r.dtype()
	switch {
	case !r.holds():
		return dt, fmt.Sprintf("%s is not a date in that order", r.misfit)
	case !ok:
		return dt, "its times are too far from 1970 to count in nanoseconds"
	}
	return dt, ""
}

// strayValue names what spoiled a type that at least half of a column's values have.
func strayValue(g *guess) string {
	type candidate struct {
		*reading
		what string
	}
	best := slices.MaxFunc([]candidate{
		{&g.point.reading, "numbers"}, {&g.comma.reading, "numbers"}, {&g.bools, "booleans"},
		{&g.dayFirst.reading, "dates and times"}, {&g.monthFirst.reading, "dates and times"},
	}, func(a, b candidate) int { return a.fitted - b.fitted })
	switch {
	case g.withUnit.seen():
		return fmt.Sprintf("%s has a unit", g.withUnit)
	case best.fitted == 0 || 2*best.fitted < g.tried || !best.misfit.seen():
		return ""
	case best.misfit.value != "" && isIdentifier([]byte(best.misfit.value)):
		return fmt.Sprintf("%s would lose its first character as a number", best.misfit)
	}
	return fmt.Sprintf("%s is unlike its %s", best.misfit, best.what)
}
