package reader

import (
	"fmt"
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/file/fields"
	"github.com/vortex/vortex/internal/file/retype"
)

// pruner drops the rows that zone maps, layouts and indexes rule out.
type pruner struct {
	*scan
	indexes *indexProber
	// stride is the shortest of the zones that have been seen.
	stride                    int
	skippedZones, skippedRows int64
}

// prune returns those of rows that may pass.
func (p *pruner) prune(rows array.Rows) (array.Rows, error) {
	left, err := p.narrowAll(rows)
	if err != nil || left.Len() == rows.Len() {
		return left, err
	}
	p.skippedRows += int64(rows.Len() - left.Len())
	if stride := min(p.stride, p.indexes.stride); stride < math.MaxInt {
		p.skippedZones += countZones(rows, stride) - countZones(left, stride)
	}
	return left, nil
}

// narrowAll asks the indexes only about what the zone maps of the other columns leave. The zone map of an
// indexed column seldom helps, so it comes last, and is not read for a few zones.
func (p *pruner) narrowAll(rows array.Rows) (array.Rows, error) {
	rows, err := p.filter.Prune(rows, func(c *expr.Condition, rows array.Rows) (array.Rows, error) {
		if len(p.indexes.of[c.Column()]) > 0 {
			return rows, nil
		}
		return p.narrow(c, rows)
	})
	if err != nil || len(p.indexes.of) == 0 {
		return rows, err
	}
	const fewZones = 4
	left, err := p.filter.Prune(rows, p.indexes.narrow)
	if err != nil || left.Len() < rows.Len() && left.Len()/fewZones < p.indexes.stride {
		return left, err
	}
	return p.filter.Prune(left, p.narrow)
}

func countZones(rows array.Rows, stride int) (count int64) {
	layout.KeepZones(rows, stride, func(int) bool {
		count++
		return false
	})
	return count
}

// narrow asks each layout that holds the values of the condition's column.
func (p *pruner) narrow(c *expr.Condition, rows array.Rows) (array.Rows, error) {
	column := p.tested[c.Column()]
	if len(column.parts) == 0 {
		return rows, nil
	}
	kept := narrowing{rows: rows}
	start, end := rows.Bounds()
	for _, part := range column.over(start, end) {
		if !part.isWhole() || !retype.SameStorage(part.Node.DType, part.nodeType) {
			continue
		}
		err := fields.Covering(part.Node, start, end, func(n *layout.Node) error {
			l, _ := n.Layout()
			if zoned, ok := l.(layout.Zoned); ok {
				if err := kept.within(n.Start, n.End, p.byZones(c, column, &part, n, zoned)); err != nil {
					return fmt.Errorf("zone map: %w", err)
				}
			}
			if own, ok := l.(layout.Pruner); ok && column.suits(c, &part) {
				return kept.within(n.Start, n.End, func(rows array.Rows) (array.Rows, error) {
					x := p.x.Fork() // the rows may be in its memory
					return own.Prune(x, p.src.whole(), c, rows)
				})
			}
			return nil
		})
		if err != nil {
			return rows, fmt.Errorf("column %s: %w", column.Name, err)
		}
	}
	return kept.result(), nil
}

// suits reports whether what is known of the values in a part decides a condition. That is not so if
// they have yet to be converted, or if the condition holds for the nulls of a struct around them.
func (c *column) suits(condition *expr.Condition, p *part) bool {
	return !c.isConverted() && (len(p.Masks) == 0 || condition.Excludes(allNull(1)))
}

// isConverted reports whether the scan sees other values than the file stores.
func (c *column) isConverted() bool {
	return c.merged != nil && (len(c.merged.rest) > 0 || !c.merged.dt.SameValues(c.DType))
}

func (p *pruner) byZones(c *expr.Condition, column *column, part *part, n *layout.Node, zoned layout.Zoned) narrowFunc {
	return func(rows array.Rows) (array.Rows, error) {
		zones, err := zoned.Zones(p.x, p.src.whole())
		if err != nil || zones == nil || zones.Stride <= 0 || len(zones.Stats) <= (n.Len()-1)/zones.Stride {
			return rows, err
		}
		p.stride = min(p.stride, zones.Stride)
		keep := func(zone int) bool { return !c.Excludes(column.adjust(part, &zones.Stats[zone])) }
		return layout.KeepZones(rows, zones.Stride, keep), nil
	}
}

// narrowFunc returns those of some rows that may pass.
type narrowFunc func(array.Rows) (array.Rows, error)

// narrowing is rows from which several pruners each drop some, within a range of their own.
type narrowing struct {
	rows array.Rows
	// mask, if it has any bits, has replaced rows, and has their bounds.
	mask array.Bitmap
}

// within calls narrow with the rows that are left from start up to end, if any, counted from start.
func (n *narrowing) within(start, end int, narrow narrowFunc) error {
	rows := n.clip(start, end)
	if rows.Len() == 0 {
		return nil
	}
	left, err := narrow(rows.Shift(-start))
	if err != nil {
		return err
	}
	return n.keep(rows, left.Shift(start))
}

func (n *narrowing) clip(start, end int) array.Rows {
	first, last := n.rows.Bounds()
	start, end = max(start, first), min(end, last)
	if n.mask.Len() == 0 || start >= end {
		return n.rows.Clip(start, end)
	}
	return array.Where(start, n.mask.Slice(start-first, end-first).Clone())
}

// keep drops those of asked, which came from clip, that are not among left.
func (n *narrowing) keep(asked, left array.Rows) error {
	start, end := asked.Bounds()
	if left.Len() > asked.Len() || left.Clip(start, end).Len() != left.Len() {
		return fmt.Errorf("%w: a pruner returned rows that it was not asked about", format.ErrPlugin)
	}
	if left.Len() == asked.Len() {
		return nil
	}
	first, last := n.rows.Bounds()
	if asked.IsRange() && start == first && end == last && n.mask.Len() == 0 {
		n.rows = left
		return nil
	}
	if n.mask.Len() == 0 {
		n.mask = n.rows.Mask().Clone()
	}
	n.mask.Fill(start-first, end-first, false)
	if from, to := left.Bounds(); left.Len() > 0 {
		n.mask.Copy(from-first, left.Mask().And(asked.Mask().Slice(from-start, to-start)))
	}
	return nil
}

func (n *narrowing) result() array.Rows {
	if n.mask.Len() == 0 {
		return n.rows
	}
	first, _ := n.rows.Bounds()
	return array.Where(first, n.mask)
}
