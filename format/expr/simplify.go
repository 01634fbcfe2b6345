package expr

import (
	"cmp"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/scalar"
)

// join returns the AND or the OR of children: flat, with the intervals of one column made
// one test, and in the order in which they are best evaluated.
func (b *binder) join(all bool, children []*node) *node {
	joined := constant(all)
	for _, child := range children {
		if child.kind == joined.kind {
			joined.children = append(joined.children, child.children...)
		} else {
			joined.children = append(joined.children, child)
		}
	}
	if all {
		joined.children = mergeIntervals(joined.children)
	}
	if len(joined.children) == 1 {
		return joined.children[0]
	}
	slices.SortStableFunc(joined.children, func(m, n *node) int { return cmp.Compare(b.rank(m), b.rank(n)) })
	return joined
}

func mergeIntervals(conditions []*node) (merged []*node) {
	first := map[int]int{} // by column, the position in merged of its interval
	for _, n := range conditions {
		lo, hi, ok := n.interval()
		i, seen := first[n.column]
		if !ok || !seen {
			if ok {
				first[n.column] = len(merged)
			}
			merged = append(merged, n)
			continue
		}
		oldLo, oldHi, _ := merged[i].interval()
		merged[i] = test(n.column, array.Between(tighter(lo, oldLo, 1), tighter(hi, oldHi, -1)), false)
	}
	return merged
}

func (n *node) interval() (lo, hi array.Bound, ok bool) {
	if n.kind != kindTest || n.predicate.Negated() {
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
func (b *binder) rank(n *node) int {
	const (
		equality = iota + 1
		bounded
		halfOpen
		broad
		pair
		pattern
	)
	switch n.kind {
	case kindAll, kindAny:
		worst := 0
		for _, child := range n.children {
			worst = max(worst, b.rank(child)+1)
		}
		return worst
	case kindNull:
		return equality
	case kindNotNull:
		return broad
	case kindPair:
		return pair
	default:
	}
	text := 0
	if b.columns[n.column].DType.Width() == 0 && !b.columns[n.column].DType.HasStorage() {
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
