package reader

import (
	"iter"
	"slices"
	"sort"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/layout"
)

// Split is a range of a file's rows, from Start up to End.
type Split struct{ Start, End int64 }

// Splits cuts the file into at most n ranges of about equal size, for others to scan with [Rows].
// They end where chunks do, if one ends nearby, so that few bytes are read twice.
func (f *File) Splits(n int) (splits []Split) {
	total := f.root.Len()
	n = max(1, min(n, total))
	cuts := boundaries(leavesOf([]*column{f.column(expr.Path{})}, 0, total).planned)
	for start, i := 0, 1; start < total; i++ {
		end := total - total/n*(n-i)
		if next := sort.SearchInts(cuts, end); next < len(cuts) && cuts[next]-end <= total/n/4 {
			end = cuts[next]
		}
		splits = append(splits, Split{int64(start), int64(end)})
		start = end
	}
	return splits
}

// boundaries returns, in order, the rows at which any of the leaves ends.
func boundaries(leaves []*layout.Node) []int {
	ends := make([]int, len(leaves))
	for i, n := range leaves {
		ends[i] = n.End
	}
	slices.Sort(ends)
	return slices.Compact(ends)
}

// commonBoundaries returns, in order, the rows that none of the leaves runs across. The leaves are in the order of their rows.
func commonBoundaries(leaves []*layout.Node) (ends []int) {
	reach := 0
	for _, n := range leaves {
		if !n.Aligned {
			continue
		}
		if n.Start >= reach && reach > 0 {
			ends = append(ends, reach)
		}
		reach = max(reach, n.End)
	}
	return ends
}

// cut yields rows in pieces whose bounds span at most most rows. A piece ends at a boundary if
// it can, since rows that span two chunks have to be copied together, unless that leaves it below least.
func cut(rows array.Rows, boundaries []int, least, most int) iter.Seq[array.Rows] {
	return cutBy(rows, boundaries, least, func() int { return most })
}

// cutBy is [cut] with a span that may change from piece to piece.
func cutBy(rows array.Rows, boundaries []int, least int, most func() int) iter.Seq[array.Rows] {
	return func(yield func(array.Rows) bool) {
		for start, last := rows.Bounds(); start < last; {
			end := start + min(most(), last-start)
			if next := sort.SearchInts(boundaries, start+least); next < len(boundaries) {
				end = min(end, boundaries[next])
			}
			if piece := rows.Clip(start, end); piece.Len() > 0 && !yield(tighten(piece)) {
				return
			}
			start = end
			if rows.IsSparse() {
				rows = rows.Clip(end, last)
				start, last = rows.Bounds()
			}
		}
	}
}

// tighten returns rows, of which there are some, with bounds that start and end at one of them.
func tighten(rows array.Rows) array.Rows {
	if rows.IsRange() || rows.IsSparse() {
		return rows
	}
	start, _ := rows.Bounds()
	mask := rows.Mask()
	first, end := mask.Next(0, true), 0
	for at := first; at < mask.Len(); at = mask.Next(end, true) {
		end = mask.Next(at, false)
	}
	return rows.Clip(start+first, start+end)
}
