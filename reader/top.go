package reader

import (
	"context"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/file/fields"
	"github.com/vortex/vortex/internal/support/safely"
)

// mostTopRows is the greatest limit at which it pays to find the rows by their keys, and then take them.
const mostTopRows = 8192

// top delivers the first rows of an order. It looks at the most promising zones first, whose rows
// give a bound that statistics can hold against the others. It reads other columns only at the end.
func (p *plan) top(from origin, out *output) error {
	finder := p.withKeysOnly()
	if err := finder.tighten(from); err != nil {
		return err
	}
	finder.positions = true
	var found []int64
	if err := finder.each(from, func(b *Batch) error {
		found = append(found, b.Positions...)
		return nil
	}); err != nil {
		return err
	}
	taker := *p
	taker.filter, taker.keys, taker.take, taker.taking = nil, nil, found, true
	return taker.run(from, out)
}

// withKeysOnly returns a plan that sorts as p does, and yields the keys.
func (p *plan) withKeysOnly() *plan {
	finder := p.reading(p.keys.Columns(), p.keys)
	finder.keys, finder.limited, finder.sortsAll = p.keys, true, true
	return finder
}

// tighten adds to the filter that a row can be among the first, if a few zones show where those end.
func (p *plan) tighten(from origin) error {
	leading := p.orderBy[0]
	column, ok := leading.Value.Column()
	if !ok || p.noPruning {
		return nil
	}
	path, err := column.Find(p.table)
	if err != nil {
		return err
	}
	zones, err := from.table.zones(from.x.Context(), p, path)
	if err != nil {
		return err
	}
	byPromise(zones, leading)
	// If the filter leaves too few rows in the first zones, more are tried, up to a small part of all.
	const share = 8
	var keys []scalar.Scalar
	for i := 0; i < len(zones) && int64(len(keys)) < p.limit && (i == 0 || i < len(zones)/share); i++ {
		probe := *p
		probe.start, probe.end = max(p.start, zones[i].Start), min(p.end, zones[i].End)
		if err := probe.each(from, func(b *Batch) error {
			values, err := array.Scalars(b.x, b.Array.(*array.Struct).Fields()[0])
			keys = append(keys, values...)
			return err
		}); err != nil {
			return err
		}
	}
	if int64(len(keys)) < p.limit {
		return nil
	}
	slices.SortFunc(keys, func(a, b scalar.Scalar) int { return compareKeys(a, b, leading) })
	p.filter, err = expr.BindWith(expr.And(append(slices.Clip(p.where), upTo(leading, keys[p.limit-1]))...), p.table, p.catalog)
	return err
}

// upTo returns the condition that a key does not come after last.
func upTo(o expr.Ordering, last scalar.Scalar) expr.Expr {
	reached := o.Value.Le(last)
	switch {
	case last.IsNull() && !o.NullsFirst:
		return expr.And()
	case o.Descending:
		reached = o.Value.Ge(last)
	}
	if o.NullsFirst {
		return expr.Or(o.Value.IsNull(), reached)
	}
	return reached
}

func compareKeys(a, b scalar.Scalar, o expr.Ordering) int {
	if nulls := a.IsNull() || b.IsNull(); nulls && o.NullsFirst || !nulls && o.Descending {
		a, b = b, a
	}
	return scalar.CompareStorage(a, b)
}

// zone is some rows with the statistics of one column in them.
type zone struct {
	Split
	stats *compute.Stats
}

// byPromise puts first the zones whose bounds come first in an order.
func byPromise(zones []zone, o expr.Ordering) {
	first := func(z zone) scalar.Scalar {
		bound := z.stats.Min
		if o.Descending {
			bound = z.stats.Max
		}
		for bound.DType().HasStorage() {
			bound = bound.Storage()
		}
		return bound
	}
	o.NullsFirst = false // a null bound is an unknown one
	slices.SortStableFunc(zones, func(a, b zone) int { return compareKeys(first(a), first(b), o) })
}

func (f *File) zones(ctx context.Context, p *plan, path expr.Path) (found []zone, err error) {
	x, c := f.newExec(ctx), f.columnsOf(p)(path)
	src := newFetcher(f, x, x)
	defer src.close()
	collect := func(n *layout.Node) error {
		l, _ := n.Layout()
		zoned, ok := l.(layout.Zoned)
		if !ok {
			return nil
		}
		zones, err := zoned.Zones(x, src.whole())
		for i := 0; err == nil && zones != nil && zones.Stride > 0 && i < len(zones.Stats) && i*zones.Stride < n.Len(); i++ {
			start := n.Start + i*zones.Stride
			found = append(found, zone{Split{int64(start), int64(min(n.End, start+zones.Stride))}, c.converted(&zones.Stats[i])})
		}
		return err
	}
	for _, part := range c.parts {
		if part.isWhole() && err == nil && (c.merged == nil || len(c.merged.rest) == 0) {
			err = safely.Do(func() error { return fields.Covering(part.Node, part.Node.Start, part.Node.End, collect) })
		}
	}
	if p.report != nil {
		p.report.add(Report{Usage: src.usage.load()})
	}
	return disjoint(found), err
}

// disjoint drops the zones that overlap an earlier one, as those of stacked zone maps do.
func disjoint(zones []zone) []zone {
	var reach int64
	return slices.DeleteFunc(zones, func(z zone) bool {
		overlaps := z.Start < reach
		reach = max(reach, z.End)
		return overlaps
	})
}
