package expr

import (
	"cmp"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/scalar"
)

// join returns the AND or the OR of children: flat, with the intervals of one column made
// one test, and in the order in which they are best evaluated.
func join(all bool, children ...*node) *node {
	joined := constant(all)
	for _, child := range children {
		switch {
		case child.kind == joined.kind:
			joined.children = append(joined.children, child.children...)
		case child.kind == constant(!all).kind && len(child.children) == 0:
			return child
		default:
			joined.children = append(joined.children, child)
		}
	}
	if all {
		joined.children = mergeIntervals(joined.children)
	}
	if len(joined.children) == 1 {
		return joined.children[0]
	}
	slices.SortStableFunc(joined.children, func(m, n *node) int { return cmp.Compare(m.rank(), n.rank()) })
	return joined
}

func mergeIntervals(conditions []*node) (merged []*node) {
	first := map[int]int{} // by column, the position in merged of its interval
	for _, n := range conditions {
		lo, hi, ok := n.interval()
		if !ok {
			merged = append(merged, n)
			continue
		}
		i, seen := first[n.subject.column]
		if !seen {
			first[n.subject.column], merged = len(merged), append(merged, n)
			continue
		}
		oldLo, oldHi, _ := merged[i].interval()
		merged[i] = test(n.subject, array.Between(tighter(lo, oldLo, 1), tighter(hi, oldHi, -1)), false)
	}
	return merged
}

func (n *node) interval() (lo, hi array.Bound, ok bool) {
	if n.kind != kindTest || n.isComputed() || n.predicate.Negated() {
		return lo, hi, false
	}
	return n.predicate.Interval()
}

// tighter returns the bound that lies further in the given direction.
func tighter(a, b array.Bound, inward int) array.Bound {
	if a.Value.IsNull() || b.Value.IsNull() {
		if a.Value.IsNull() {
			return b
		}
		return a
	}
	if order := inward * scalar.CompareStorage(a.Value, b.Value); order > 0 || order == 0 && a.Open {
		return a
	}
	return b
}

// rank guesses what a condition costs for the rows that it rules out. The lowest goes first.
func (n *node) rank() int {
	const (
		equality = iota + 1
		bounded
		halfOpen
		broad
		pair
		pattern
	)
	// Whatever calls a function goes last, in the order in which it was written.
	const computed = 10 * maxDepth
	if n.subject != nil && n.isComputed() {
		return computed
	}
	switch n.kind {
	case kindAll, kindAny:
		worst := 0
		for _, child := range n.children {
			worst = max(worst, child.rank()+1)
		}
		return min(worst, computed)
	case kindUnknown:
		return 0
	case kindNull:
		return equality
	case kindNotNull:
		return broad
	case kindPair:
		return pair
	default:
	}
	text := 0
	if n.subject.dt.Width() == 0 && !n.subject.dt.HasStorage() {
		text = 1
	}
	lo, hi, isInterval := n.predicate.Interval()
	_, isSet := n.predicate.Set()
	switch _, single := n.predicate.Equals(); {
	case !isInterval && !isSet:
		return pattern
	case n.predicate.Negated():
		return broad + text
	case single:
		return equality + text
	case isSet || !lo.Value.IsNull() && !hi.Value.IsNull():
		return bounded + text
	}
	return halfOpen + text
}
