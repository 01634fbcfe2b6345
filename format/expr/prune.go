package expr

import (
	"math"
	"slices"
	"strings"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/scalar"
)

// Excludes reports whether statistics prove the filter true for no row. Stats returns
// those of one of the filter's columns, over some rows that include all that are in
// question, or nil if there are none.
func (f *Filter) Excludes(stats func(column int) *compute.Stats) bool {
	return f.root.excludes(stats)
}

func (n *node) excludes(stats func(int) *compute.Stats) bool {
	switch n.kind {
	case kindAll:
		return slices.ContainsFunc(n.children, func(child *node) bool { return child.excludes(stats) })
	case kindAny:
		return !slices.ContainsFunc(n.children, func(child *node) bool { return !child.excludes(stats) })
	case kindUnknown:
		return true
	default:
	}
	s, dt := n.subject.stats(stats), n.subject.dt
	if n.kind == kindTest {
		if set, ok := n.predicate.Set(); ok && len(set) == 0 && !n.predicate.Negated() {
			return true
		}
	}
	switch {
	case n.kind == kindNull:
		return !dt.Nullable() || s != nil && s.Nulls == 0
	case s == nil:
		return false
	case s.Nulls == s.Rows:
		return true
	case n.kind != kindTest:
		return false
	}
	for dt.HasStorage() {
		dt = dt.Storage()
	}
	// The bounds say nothing of NaN.
	if dt.IsFloat() && s.NaNs != 0 {
		if n.predicate.Test(scalar.Float(dt, math.NaN())) {
			return false
		}
		if s.NaNs != compute.Unknown && s.NaNs+max(s.Nulls, 0) == s.Rows {
			return true
		}
	}
	lo, hi := usable(s.Min), usable(s.Max)
	if n.predicate.Negated() {
		return allInside(n.predicate, lo, hi)
	}
	return noneInside(n.predicate, lo, hi)
}

// stats returns what those of the columns say of v, or nil.
func (v *value) stats(ofColumn func(int) *compute.Stats) *compute.Stats {
	if v.kind == valueColumn {
		return ofColumn(v.column)
	}
	c := v.call
	if c == nil || c.varying < 0 || c.SeesNulls {
		return nil
	}
	arg := c.args[c.varying]
	given := arg.stats(ofColumn)
	switch {
	case given == nil:
		return nil
	case given.Nulls == given.Rows:
		return &compute.Stats{Rows: given.Rows, Nulls: given.Rows}
	case !c.Increasing || innermost(scalar.Null(arg.dt)).DType().IsFloat() && given.NaNs != 0:
		return nil
	}
	through := func(bound scalar.Scalar) (result scalar.Scalar) {
		if bound, err := wrapped(usable(bound), arg.dt); err == nil && !bound.IsNull() && bound.DType().SameValues(arg.dt) {
			result, _ = c.at(newExec(), bound) // a failure leaves the bound unknown
		}
		return result
	}
	s := compute.UnknownStats(given.Rows)
	if s.Min, s.Max = through(given.Min), through(given.Max); !usable(s.Min).IsNull() && !usable(s.Max).IsNull() {
		s.NaNs = 0 // a NaN would be above the maximum
	}
	return &s
}

// usable returns a bound as its innermost storage, or null if it is NaN.
func usable(bound scalar.Scalar) scalar.Scalar {
	if bound = innermost(bound); bound.DType().IsFloat() && math.IsNaN(bound.Float()) {
		return scalar.Scalar{}
	}
	return bound
}

// beyond reports whether v is known to lie outside b, on the side that outward points to.
func beyond(v scalar.Scalar, b array.Bound, outward int) bool {
	if v.IsNull() || b.Value.IsNull() {
		return false
	}
	order := outward * scalar.CompareStorage(v, b.Value)
	return order > 0 || order == 0 && b.Open
}

// noneInside reports whether p holds for no value from lo to hi.
func noneInside(p *array.Predicate, lo, hi scalar.Scalar) bool {
	if from, to, ok := p.Interval(); ok {
		return beyond(hi, from, -1) || beyond(lo, to, 1)
	}
	if set, ok := p.Set(); ok {
		first := 0
		if !lo.IsNull() {
			first, _ = slices.BinarySearchFunc(set, lo, scalar.CompareStorage)
		}
		return first == len(set) || beyond(hi, array.Bound{Value: set[first]}, -1)
	}
	prefix, _ := p.Prefix()
	return !hi.IsNull() && hi.Text() < prefix || !lo.IsNull() && lo.Text() > prefix && !strings.HasPrefix(lo.Text(), prefix)
}

// allInside reports whether the negated p fails for every value from lo to hi.
func allInside(p *array.Predicate, lo, hi scalar.Scalar) bool {
	if lo.IsNull() || hi.IsNull() || p.Test(lo) || p.Test(hi) {
		return false
	}
	_, _, isInterval := p.Interval()
	_, isPrefix := p.Prefix()
	return isInterval || isPrefix || scalar.CompareStorage(lo, hi) == 0
}
