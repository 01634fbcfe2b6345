package expr

import (
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// Condition is one test of one of a filter's columns against constants. It is what zone maps
// and indexes are asked about: see [Filter.Prune]. A filter keeps its conditions for life, so
// their pointers can key a cache.
//
// Each accessor gives something that holds wherever the test is true, and may give nothing.
type Condition struct {
	column    int
	path      Path
	predicate *array.Predicate
	member    *array.Predicate
	function  string
	arguments []scalar.Scalar
	excludes  func(*compute.Stats) bool
}

// Column returns the column's position in [Filter.Columns].
func (c *Condition) Column() int { return c.column }

// Path returns the column.
func (c *Condition) Path() Path { return c.path }

// Predicate returns a test that the column's value satisfies, or nil. Its constants are of the
// innermost storage of the column's dtype.
func (c *Condition) Predicate() *array.Predicate { return c.predicate }

// Member returns a test that some element of a list, or some value of a map, satisfies, or nil.
// Its constants are of the innermost storage of their dtype.
func (c *Condition) Member() *array.Predicate { return c.member }

// Function returns the name of a function that is true of the column's value and then the
// arguments, as in has_word(message, 'disk'). Do not modify the slice.
func (c *Condition) Function() (name string, arguments []scalar.Scalar, ok bool) {
	return c.function, c.arguments, c.function != ""
}

// Excludes reports whether the column's statistics prove the test true for none of the rows
// that they cover. They may be nil.
func (c *Condition) Excludes(s *compute.Stats) bool { return c.excludes(s) }

// Conditions returns all that [Filter.Prune] may ask about. Do not modify the slice.
func (f *Filter) Conditions() []*Condition { return f.conditions }

// Prune returns those of rows that may pass the filter, without reading values. Narrow returns
// those of its rows for which a condition may be true; returning them all is always right.
// The parts of an AND narrow the rows in turn, and those of an OR each narrow the same rows.
func (f *Filter) Prune(rows array.Rows, narrow func(*Condition, array.Rows) (array.Rows, error)) (array.Rows, error) {
	return f.root.prune(rows, narrow)
}

func (n *node) prune(rows array.Rows, narrow func(*Condition, array.Rows) (array.Rows, error)) (_ array.Rows, err error) {
	switch {
	case rows.Len() == 0:
		return rows, nil
	case n.condition != nil:
		return narrow(n.condition, rows)
	case n.kind == kindAll:
		for i := 0; i < len(n.children) && err == nil; i++ {
			rows, err = n.children[i].prune(rows, narrow)
		}
		return rows, err
	case n.kind == kindUnknown:
		return array.Rows{}, nil
	case n.kind != kindAny:
		return rows, nil
	}
	var parts []array.Rows
	for _, child := range n.children {
		part, err := child.prune(rows, narrow)
		if err != nil || part.Len() == rows.Len() {
			return rows, err
		}
		if part.Len() > 0 {
			parts = append(parts, part)
		}
	}
	return union(rows, parts)
}

// union returns rows of within that include all the parts, and no others if that is cheap to say.
func union(within array.Rows, parts []array.Rows) (array.Rows, error) {
	if len(parts) == 0 {
		return array.Rows{}, nil
	}
	if len(parts) == 1 {
		return parts[0], nil
	}
	first, last := parts[0].Bounds()
	count := 0
	for _, part := range parts {
		start, end := part.Bounds()
		first, last, count = min(first, start), max(last, end), count+part.Len()
	}
	const mostBytes = 32 << 20
	switch listBytes, maskBytes := 8*count, (last-first)/8; {
	case min(listBytes, maskBytes) > mostBytes:
		return within.Clip(first, last), nil
	case listBytes < maskBytes:
		list := make([]int, 0, count)
		for _, part := range parts {
			list = slices.AppendSeq(list, part.All())
		}
		slices.Sort(list)
		return array.Positions(slices.Compact(list))
	}
	mask := array.BitmapOf(make([]byte, (last-first+7)/8), last-first)
	for _, part := range parts {
		for start, end := range part.Runs() {
			mask.Fill(start-first, end-first, true)
		}
	}
	return array.Where(first, mask), nil
}

// describe gives each test of one column its condition, and returns them.
func (n *node) describe(columns []Path, found []*Condition) []*Condition {
	for _, child := range n.children {
		found = child.describe(columns, found)
	}
	if n.subject == nil || n.kind == kindPair {
		return found
	}
	column := n.subject
	for column.kind == valueCall && column.call.varying >= 0 {
		column = column.call.args[column.call.varying]
	}
	if column.kind != valueColumn {
		return found
	}
	c := &Condition{column: column.column, path: columns[column.column]}
	c.excludes = func(s *compute.Stats) bool { return n.excludes(func(int) *compute.Stats { return s }) }
	if n.subject == column {
		c.predicate = n.predicate
	} else if n.kind == kindTest && n.subject.call.args[0] == column {
		c.describeCall(n.subject.call, n.predicate)
	}
	n.condition = c
	return append(found, c)
}

// describeCall notes what follows from a test of a call whose first argument is the column.
func (c *Condition) describeCall(call *call, p *array.Predicate) {
	if call.PicksMember {
		c.member = p
	}
	if call.PicksMember || call.dt.Kind() != dtype.KindBool || p.Test(scalar.Bool(false)) {
		return
	}
	c.function, c.member = call.name, call.Member
	for _, arg := range call.args[1:] {
		c.arguments = append(c.arguments, arg.fixed)
	}
}
