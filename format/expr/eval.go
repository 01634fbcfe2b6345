package expr

import (
	"fmt"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
)

// ReadFunc returns the chosen rows of one of a filter's columns, in any encoding.
type ReadFunc func(column int, rows array.Rows) (array.Array, error)

// Eval returns those of rows for which the filter is true. It reads each column only if,
// and roughly only where, the conditions before it have left the answer open.
func (f *Filter) Eval(x *array.Exec, rows array.Rows, read ReadFunc) (array.Rows, error) {
	start, end := rows.Bounds()
	if err := x.Reserve((end-start)/8, 1); err != nil {
		return array.Rows{}, err
	}
	e := evaluator{x, read, start}
	passed, err := e.eval(f.root, rows.Mask())
	if err != nil {
		return array.Rows{}, err
	}
	return array.Where(start, passed), nil
}

// Apply returns the rows of a, which has the dtype that the filter was bound to, for which it is true.
func (f *Filter) Apply(x *array.Exec, a array.Array) (array.Rows, error) {
	return f.Eval(x, array.All(a), func(column int, rows array.Rows) (array.Array, error) {
		return Descend(x, array.Select(a, rows), f.columns[column].Steps)
	})
}

type evaluator struct {
	x     *array.Exec
	read  ReadFunc
	start int // the row of the first bit
}

// eval returns the bits of within for which n is true.
func (e evaluator) eval(n *node, within array.Bitmap) (passed array.Bitmap, err error) {
	switch {
	case within.Next(0, true) == within.Len():
		return within, nil
	case n.kind == kindUnknown:
		return array.NewBitmap(e.x, within.Len())
	case n.kind == kindAll:
		for i := 0; i < len(n.children) && err == nil; i++ {
			within, err = e.eval(n.children[i], within)
		}
		return within, err
	case n.kind == kindAny:
		open := within
		for _, child := range n.children {
			if passed, err = e.eval(child, open); err != nil {
				return passed, err
			}
			open = open.And(passed.Not())
		}
		return within.And(open.Not()), nil
	}
	if passed, err = e.leaf(n, within); err != nil {
		return passed, fmt.Errorf("%s: %w", n.subject, err)
	}
	return passed, nil
}

func (e evaluator) leaf(n *node, within array.Bitmap) (array.Bitmap, error) {
	// Testing a whole stretch with vector kernels beats picking out its rows, until they are few.
	// A function sees only its rows, as the conditions before it may be what keeps it from failing.
	rows := array.Where(e.start, within)
	if rows.Len() == within.Len() || rows.Len() >= within.Len()/32 && !n.isComputed() {
		matches, _, err := e.match(n, array.Range(e.start, e.start+within.Len()), false)
		if err != nil {
			return matches, err
		}
		return matches.And(within), nil
	}
	matches, _, err := e.match(n, rows, false)
	if err != nil {
		return matches, err
	}
	passed, i := within.Clone(), 0
	for row := range rows.All() {
		passed.Set(row-e.start, matches.Get(i))
		i++
	}
	return passed, nil
}

func (n *node) isComputed() bool {
	return n.subject.kind != valueColumn || n.other != nil && n.other.kind != valueColumn
}

// match returns a bit for each of rows where a test is true and, if asked, where it is not null.
func (e evaluator) match(n *node, rows array.Rows, wantValid bool) (matches array.Bitmap, valid array.Validity, err error) {
	a, err := e.value(n.subject, rows)
	if err != nil {
		return matches, valid, err
	}
	switch n.kind {
	case kindTest:
		if matches, err = compute.Match(e.x, a, array.All(a), n.predicate); err == nil && wantValid {
			valid, err = array.DecodeValidity(e.x, a, array.All(a))
		}
		return matches, valid, err
	case kindPair:
		return e.matchPair(n, a, rows)
	default:
		v, err := array.DecodeValidity(e.x, a, array.All(a))
		if matches = v.Mask(array.All(a).Mask()); n.kind == kindNull {
			matches = matches.Not()
		}
		return matches, valid, err
	}
}

func (e evaluator) matchPair(n *node, a array.Array, rows array.Rows) (array.Bitmap, array.Validity, error) {
	b, err := e.value(n.other, rows)
	if err != nil {
		return array.Bitmap{}, array.Validity{}, err
	}
	order, err := compute.Compare(e.x, a, b)
	if err != nil {
		return array.Bitmap{}, array.Validity{}, err
	}
	passed := make([]bool, order.Len())
	for i, o := range array.Values[int8](order) {
		passed[i] = n.accepts[1+o]
	}
	return order.Validity().Mask(array.PackBools(passed)), order.Validity(), nil
}
