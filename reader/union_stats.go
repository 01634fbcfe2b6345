package reader

import (
	"context"
	"iter"
	"math"
	"math/big"
	"slices"
	"sort"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
)

// span returns the rows of the union that a member may hold.
func (m *member) span() Split {
	if m.source == nil {
		return Split{m.start, m.start + sparseRows}
	}
	return Split{m.start, m.start + m.rows}
}

// statsOf returns what is known, without opening the file, of a column of the table, or nil.
func (m *member) statsOf(path expr.Path, table dtype.DType) *compute.Stats {
	if value, ok := constantAt(m.Constants, path, table); ok {
		return constantStats(value, max(1, m.rows))
	}
	if m.source == nil {
		return nil
	}
	own, rest, found := translate(path, table, m.dt)
	switch {
	case !found:
		return allNull(m.rows)
	case m.stats == nil, len(rest) > 0, len(own.Steps) == 0 || own.Steps[0] < 0,
		slices.ContainsFunc(own.Steps[1:], func(step int) bool { return step != expr.IntoStorage }):
		return nil
	}
	return convertStats(m.stats[own.Steps[0]], own.DType, path.DType)
}

// needed yields the members that hold some of rows, and whether any of their rows can pass p's filter.
func (u *Union) needed(ctx context.Context, p *plan, rows array.Rows) iter.Seq2[*member, bool] {
	return func(yield func(*member, bool) bool) {
		start, end := rows.Bounds()
		first := sort.Search(len(u.members), func(i int) bool { return u.members[i].span().End > int64(start) })
		last := sort.Search(len(u.members), func(i int) bool { return u.members[i].start >= int64(end) })
		if first >= last {
			return
		}
		prunes, within := p.filter != nil && !p.noPruning, Union{config: u.config, members: u.members[first:last]}
		passing := within.all().Mask()
		if prunes {
			passing.Fill(0, passing.Len(), false)
			for i := range within.passing(ctx, p.where).All() {
				passing.Set(i, true)
			}
		}
		for i := range within.members {
			m := &within.members[i]
			if span := m.span(); rows.Clip(int(span.Start), int(span.End)).Len() == 0 {
				continue
			}
			stats := func(column int) *compute.Stats { return m.statsOf(p.filter.Columns()[column], p.table) }
			if !yield(m, !prunes || passing.Get(i) && !p.filter.Excludes(stats)) {
				return
			}
		}
	}
}

func (u *Union) tableStats(path expr.Path) *compute.Stats {
	all := compute.Stats{Min: scalar.Null(path.DType), Max: scalar.Null(path.DType), MinExact: true, MaxExact: true}
	sum, summed := new(big.Rat), true
	for i := range u.members {
		m := &u.members[i]
		known := m.statsOf(path, u.dt)
		if known == nil || m.source == nil {
			return nil
		}
		s := exact(*known, path.DType)
		if m.rows == 0 {
			continue
		}
		if s.Nulls == s.Rows {
			s = compute.Stats{Rows: s.Rows, Nulls: s.Nulls, MinExact: true, MaxExact: true}
		} else if summed = summed && !s.Sum.IsNull(); summed {
			sum.Add(sum, s.Sum.Rat())
		}
		// A bound that is missing from a file with values is unknown.
		bounded := all.MinExact && s.MinExact && s.MaxExact && (s.Nulls == s.Rows || !s.Min.IsNull() && !s.Max.IsNull())
		if !bounded {
			s.Min, s.Max = scalar.Scalar{}, scalar.Scalar{}
		}
		all = all.Merge(s)
		all.MinExact, all.MaxExact = bounded, bounded
	}
	if sumType, err := compute.SumType(path.DType); summed && err == nil && all.MinExact && path.DType.IsInteger() {
		all.Sum, _ = scalar.FromRat(sumType, sum) // one that does not fit stays unknown
	}
	return &all
}

func (u *Union) sortedRuns(ctx context.Context, p *plan) (runs []Split, runBytes int, err error) {
	for m, passes := range u.needed(ctx, p, p.rows()) {
		if !passes {
			continue
		}
		f, err := u.open(ctx, m)
		if err != nil {
			return nil, 0, err
		}
		if f == nil {
			continue
		}
		if sorted, err := f.follows(ctx, p.orderBy); !sorted || replacesKey(m.Constants, f.dt) {
			return nil, 0, m.locate(err)
		}
		// A scan holds a segment of each column, and some batches.
		const expansion, most = 8, 24 << 20
		runs, runBytes = append(runs, m.span()), max(runBytes, int(min(expansion*f.Size(), most)))
	}
	if p.limited && len(runs) > 1 && p.limit <= mostTopRows {
		return nil, 0, nil // statistics will rule out most of the files
	}
	return runs, runBytes, nil
}

// replacesKey reports whether a constant hides a column of the file, whose order then says nothing.
func replacesKey(constants scalar.Scalar, file dtype.DType) bool {
	return slices.ContainsFunc(constants.DType().Fields(), func(f dtype.Field) bool {
		_, found := file.LookupField(f.Name)
		return found
	})
}

// zones returns those of the most promising file, and then the other files whole.
func (u *Union) zones(ctx context.Context, p *plan, path expr.Path) ([]zone, error) {
	var files []zone
	members := map[int64]*member{}
	for m, passes := range u.needed(ctx, p, p.rows()) {
		if stats := m.statsOf(path, p.table); passes && stats != nil {
			files, members[m.start] = append(files, zone{m.span(), stats}), m
		}
	}
	if byPromise(files, p.orderBy[0]); len(files) == 0 {
		return nil, nil
	}
	best := members[files[0].Start]
	f, err := u.open(ctx, best)
	if f == nil {
		return nil, err
	}
	inner := *p
	inner.constants = best.Constants
	zones, err := f.zones(ctx, &inner, path)
	if len(zones) == 0 {
		return files, best.locate(err)
	}
	for i := range zones {
		zones[i].Start, zones[i].End = zones[i].Start+best.start, zones[i].End+best.start
	}
	return append(zones, files[1:]...), best.locate(err)
}

func constantStats(value scalar.Scalar, rows int64) *compute.Stats {
	if value.IsNull() {
		return allNull(rows)
	}
	if dt := value.DType().Storage(); dt.IsFloat() && math.IsNaN(value.Storage().Float()) {
		return &compute.Stats{Rows: rows, NaNs: rows}
	}
	return &compute.Stats{Rows: rows, Min: value, Max: value, MinExact: true, MaxExact: true}
}

func allNull(rows int64) *compute.Stats { return &compute.Stats{Rows: rows, Nulls: rows} }

// convertStats returns the statistics of values of one dtype as those of the wider one that they are read as.
func convertStats(s *compute.Stats, from, to dtype.DType) *compute.Stats {
	if s == nil || from.SameValues(to) {
		return s
	}
	x := array.NewExec(context.Background(), format.Limits{})
	convert := func(bound scalar.Scalar) (converted scalar.Scalar) {
		if own, err := scalar.Wrap(from.AsNullable(), bound.Storage()); err == nil {
			converted, _ = compute.CastScalar(x, own, to.AsNullable()) // a failure leaves it unknown
		}
		return converted
	}
	out := *s
	out.Min, out.Max, out.Sum = convert(s.Min), convert(s.Max), scalar.Scalar{}
	return &out
}
