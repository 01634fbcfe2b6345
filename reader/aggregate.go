package reader

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// Count returns how many rows a scan with the same options would yield. It reads only what a filter needs.
func (f *File) Count(ctx context.Context, opts ...ScanOption) (int64, error) {
	return countRows(ctx, f, opts)
}

func countRows(ctx context.Context, t Table, opts []ScanOption) (count int64, err error) {
	p, err := newPlan(t.DType(), t.NumRows(), t.Registry(), opts)
	if err != nil {
		return 0, err
	}
	if p.filter == nil && !p.taking {
		return p.end - p.start, nil
	}
	for batch, err := range t.Scan(ctx, append(slices.Clip(opts), Columns(), Encoded())...) {
		if err != nil {
			return 0, err
		}
		count += int64(batch.Len())
		batch.Release()
	}
	return count, nil
}

// NullCount returns how many of the chosen rows are null in a column, which is named as for [Columns].
// Like [File.MinMax] and [File.Sum], it answers from the file's statistics where they are exact.
func (f *File) NullCount(ctx context.Context, column string, opts ...ScanOption) (nulls int64, err error) {
	stats, _, err := f.exactStats(column, opts)
	if err != nil || stats.Nulls != compute.Unknown {
		return max(0, stats.Nulls), err
	}
	count := func(x *array.Exec, a array.Array) (int64, error) {
		v, err := array.DecodeValidity(x, a, array.All(a))
		return int64(v.NullCount()), err
	}
	err = fold(ctx, f, column, opts, count, func(n int64) { nulls += n })
	return nulls, err
}

// MinMax returns the extremes of a column among the chosen rows, as [compute.MinMax] defines them.
func (f *File) MinMax(ctx context.Context, column string, opts ...ScanOption) (lo, hi scalar.Scalar, err error) {
	stats, dt, err := f.exactStats(column, opts)
	if err == nil && !dt.Ordered() {
		err = format.Invalidf("column %q of type %s has no order, and so no minimum or maximum", column, dt)
	}
	if err != nil || stats.MinExact && stats.MaxExact {
		return stats.Min, stats.Max, err
	}
	all := compute.Stats{Min: scalar.Null(dt), Max: scalar.Null(dt)}
	extremes := func(x *array.Exec, a array.Array) (s compute.Stats, err error) {
		s.Min, s.Max, err = compute.MinMax(x, a)
		return s, err
	}
	err = fold(ctx, f, column, opts, extremes, func(s compute.Stats) { all = all.Merge(s) })
	return all.Min, all.Max, err
}

// Sum returns the total of a column among the chosen rows, as [compute.Sum] defines it.
func (f *File) Sum(ctx context.Context, column string, opts ...ScanOption) (scalar.Scalar, error) {
	stats, dt, err := f.exactStats(column, opts)
	if err != nil {
		return scalar.Scalar{}, err
	}
	sumType, err := compute.SumType(dt)
	if err != nil {
		return scalar.Scalar{}, format.Invalidf("column %q: %w", column, err)
	}
	if dt.IsInteger() && !stats.Sum.IsNull() && cannotOverflow(stats, sumType) {
		return stats.Sum, nil
	}
	var total compute.Total
	partial := func(x *array.Exec, a array.Array) (t compute.Total, err error) {
		err = t.Add(x, a)
		return t, err
	}
	if err := fold(ctx, f, column, opts, partial, total.Merge); err != nil {
		return scalar.Scalar{}, err
	}
	sum, err := total.Value()
	if err == nil && sum.IsNull() {
		sum = scalar.Zero(sumType)
	}
	return sum, err
}

// cannotOverflow reports whether no partial sum can have overflowed. Old releases leave those that do out of the total.
func cannotOverflow(s compute.Stats, sumType dtype.DType) bool {
	return !slices.ContainsFunc([]scalar.Scalar{s.Min, s.Max}, func(bound scalar.Scalar) bool {
		_, err := scalar.FromRat(sumType, new(big.Rat).Mul(bound.Rat(), big.NewRat(s.Rows, 1)))
		return bound.IsNull() || err != nil
	})
}

// exactStats returns a column's dtype, and the file's statistics of it if the options choose every row.
func (f *File) exactStats(name string, opts []ScanOption) (compute.Stats, dtype.DType, error) {
	p, err := newPlan(f.dt, f.NumRows(), f.registry, append(slices.Clip(opts), Columns(name)))
	if err != nil {
		return compute.UnknownStats(0), dtype.DType{}, err
	}
	path := p.paths[0]
	stats := f.fileStats(f.column(path))
	if stats == nil || p.filter != nil || p.taking || p.noPruning || p.end-p.start != f.NumRows() {
		return compute.UnknownStats(0), path.DType, nil
	}
	// The bounds may be of the storage, of the type above it, or NaN from an old release.
	for _, bound := range []scalar.Scalar{stats.Min, stats.Max} {
		if !bound.DType().SameValues(path.DType) || path.DType.IsFloat() && math.IsNaN(bound.Float()) {
			stats.MinExact = false
		}
	}
	return *stats, path.DType, nil
}

// fold has the scan's workers summarise each batch of a column, and adds up their results in order.
func fold[T any](ctx context.Context, f *File, column string, opts []ScanOption,
	summarize func(*array.Exec, array.Array) (T, error), add func(T),
) error {
	finish := Finish(func(x *array.Exec, a array.Array) (any, error) {
		s, err := array.As[*array.Struct](x, a, array.All(a))
		if err != nil {
			return nil, err
		}
		return summarize(x, s.Fields()[0])
	})
	for batch, err := range f.Scan(ctx, append(slices.Clip(opts), Columns(column), finish)...) {
		if err != nil {
			return err
		}
		add(batch.Value.(T))
		batch.Release()
	}
	return nil
}
