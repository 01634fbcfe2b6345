package reader

import (
	"fmt"
	"math"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/file/retype"
)

// pruner drops the rows that zone maps rule out.
type pruner struct {
	filter  *expr.Filter
	columns []*column
	zones   []*layout.Zones // for each column, or nil

	skippedZones, skippedRows int64
	lastSkipped               int // the end of the last zone counted
}

// newPruner loads the zone maps of a filter's columns. It returns nil if there are none.
func newPruner(x *array.Exec, src *fetcher, filter *expr.Filter, columns []*column) (*pruner, error) {
	p := &pruner{filter: filter, columns: columns, zones: make([]*layout.Zones, len(columns))}
	found := false
	for i, c := range columns {
		if c.node == nil {
			continue
		}
		l, err := c.node.Layout()
		if zoned, ok := l.(layout.Zoned); ok && err == nil && c.hasOwnStats() {
			zones, err := zoned.Zones(x, src)
			if err != nil {
				return nil, fmt.Errorf("column %s: zone map: %w", c.Name, err)
			}
			if zones != nil && zones.Stride > 0 && len(zones.Stats) > (c.node.Len()-1)/zones.Stride {
				p.zones[i], found = zones, true
			}
		}
	}
	if !found {
		return nil, nil
	}
	return p, nil
}

// prune returns those of rows that may pass.
func (p *pruner) prune(rows array.Rows) array.Rows {
	first, last := rows.Bounds()
	var kept [][2]int // the stretches that may pass, which are usually one or none
	for start := first; start < last; {
		zoneEnd := math.MaxInt
		for _, z := range p.zones {
			if z != nil {
				zoneEnd = min(zoneEnd, start-start%z.Stride+z.Stride)
			}
		}
		end := min(zoneEnd, last)
		switch excluded := p.filter.Excludes(func(column int) *compute.Stats { return p.stats(column, start) }); {
		case !excluded && len(kept) > 0 && kept[len(kept)-1][1] == start:
			kept[len(kept)-1][1] = end
		case !excluded:
			kept = append(kept, [2]int{start, end})
		case zoneEnd > p.lastSkipped:
			p.skippedZones, p.lastSkipped = p.skippedZones+1, zoneEnd
		}
		start = end
	}
	left := within(rows, kept)
	p.skippedRows += int64(rows.Len() - left.Len())
	return left
}

// within returns those of rows that lie in the stretches, with bounds no wider than theirs.
func within(rows array.Rows, stretches [][2]int) array.Rows {
	if len(stretches) == 0 {
		return array.Rows{}
	}
	if rows = rows.Clip(stretches[0][0], stretches[len(stretches)-1][1]); len(stretches) == 1 {
		return rows
	}
	first, last := rows.Bounds()
	mask := rows.Mask().Clone()
	for i, next := range stretches[1:] {
		mask.Fill(max(first, stretches[i][1])-first, min(last, next[0])-first, false)
	}
	return array.Where(first, mask)
}

func (p *pruner) stats(column, row int) *compute.Stats {
	z := p.zones[column]
	if z == nil {
		return nil
	}
	return p.columns[column].adjust(&z.Stats[row/z.Stride])
}

// adjust returns the statistics of a column's node as those of the column, which also has the nulls of its parents.
func (c *column) adjust(s *compute.Stats) *compute.Stats {
	if len(c.masks) == 0 {
		return s
	}
	bounds := compute.UnknownStats(s.Rows)
	if bounds.Min, bounds.Max = s.Min, s.Max; s.NaNs == 0 {
		bounds.NaNs = 0
	}
	return &bounds
}

// fileStats returns what the footer says of a column, or nil if it is not one that the footer covers.
func (f *File) fileStats(c *column) *compute.Stats {
	if c.node == nil {
		return allNull(f.NumRows())
	}
	dt, index := f.root.DType, 0
	steps := c.Steps
	if dt.Kind() == dtype.KindStruct {
		if len(steps) == 0 || steps[0] == expr.IntoStorage || dt.Nullable() {
			return nil
		}
		dt, index, steps = dt.Fields()[steps[0]].DType, steps[0], steps[1:]
	}
	if slices.ContainsFunc(steps, func(step int) bool { return step != expr.IntoStorage }) || !retype.SameStorage(dt, c.DType) {
		return nil
	}
	stats := f.stats.Column(index, dt, f.NumRows())
	// Old releases take the maximum of the zones that have one, so a longer text may lie above it.
	if dt.Storage().IsBytes() && c.node.Stored.ID == "vortex.stats" {
		stats.Max, stats.MaxExact, stats.MinExact = scalar.Scalar{}, false, false
	}
	return &stats
}
