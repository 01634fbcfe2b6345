package layout

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
)

// Pruner is a layout that can rule out rows before their data is fetched, as from a filter that it
// keeps in an [Index] child. A scan asks the layout of a column, and each one beneath it that
// holds the same values. A [Zoned] layout needs no such method.
type Pruner interface {
	Layout
	// Prune returns those of rows, which are the node's own, that may satisfy c. It never drops one
	// that does: a condition that it does not understand leaves rows as they are.
	Prune(x *array.Exec, src Source, c *expr.Condition, rows array.Rows) (array.Rows, error)
}

// KeepZones returns those of rows that lie in zones for which keep is true. Zone i is
// the stride rows from i*stride. It asks only about the zones that hold some of rows.
func KeepZones(rows array.Rows, stride int, keep func(zone int) bool) array.Rows {
	first, last := rows.Bounds()
	var kept [][2]int // the stretches that stay, which are usually one or none
	for start := first; start < last; {
		end := min(last, start-start%stride+stride)
		adjacent := len(kept) > 0 && kept[len(kept)-1][1] == start
		switch {
		case !rows.IsRange() && rows.Clip(start, end).Len() == 0, !keep(start / stride):
		case adjacent:
			kept[len(kept)-1][1] = end
		default:
			kept = append(kept, [2]int{start, end})
		}
		start = end
	}
	if len(kept) == 0 {
		return array.Rows{}
	}
	rows = rows.Clip(kept[0][0], kept[len(kept)-1][1])
	if len(kept) == 1 {
		return rows
	}
	first, last = rows.Bounds()
	mask := rows.Mask().Clone()
	for i, next := range kept[1:] {
		mask.Fill(max(first, kept[i][1])-first, min(last, next[0])-first, false)
	}
	return array.Where(first, mask)
}
