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
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
)

// Count returns how many rows a scan with the same options would yield. It reads only what a filter needs.
func (f *File) Count(ctx context.Context, opts ...ScanOption) (int64, error) {
	return countRows(ctx, f, opts)
}

// NullCount returns how many of the chosen rows are null in a column, which is named as for [Columns].
// Like [File.MinMax] and [File.Sum], it answers from the file's statistics where they are exact.
func (f *File) NullCount(ctx context.Context, column string, opts ...ScanOption) (nulls int64, err error) {
	return countNulls(ctx, f, column, opts)
}

// MinMax returns the extremes of a column among the chosen rows, as [compute.MinMax] defines them.
func (f *File) MinMax(ctx context.Context, column string, opts ...ScanOption) (lo, hi scalar.Scalar, err error) {
	return findExtremes(ctx, f, column, opts)
}

// Sum returns the total of a column among the chosen rows, as [compute.Sum] defines it.
func (f *File) Sum(ctx context.Context, column string, opts ...ScanOption) (scalar.Scalar, error) {
	return addUp(ctx, f, column, opts)
}

// Count is as [File.Count].
func (u *Union) Count(ctx context.Context, opts ...ScanOption) (int64, error) {
	return countRows(ctx, u, opts)
}

// NullCount is as [File.NullCount].
func (u *Union) NullCount(ctx context.Context, column string, opts ...ScanOption) (int64, error) {
	return countNulls(ctx, u, column, opts)
}

// MinMax is as [File.MinMax].
func (u *Union) MinMax(ctx context.Context, column string, opts ...ScanOption) (lo, hi scalar.Scalar, err error) {
	return findExtremes(ctx, u, column, opts)
}

// Sum is as [File.Sum].
func (u *Union) Sum(ctx context.Context, column string, opts ...ScanOption) (scalar.Scalar, error) {
	return addUp(ctx, u, column, opts)
}

func countRows(ctx context.Context, t storedTable, opts []ScanOption) (count int64, err error) {
	p, err := planTable(t, opts)
	if err != nil {
		return 0, err
	}
	if p.filter == nil && !p.taking && p.summary == nil {
		rows, err := t.numRows(ctx)
		if count = max(0, min(p.end, rows)-p.start); p.limited {
			count = min(count, p.limit)
		}
		return count, err
	}
	opts = append(slices.Clip(opts), Columns(), Encoded())
	if p.summary == nil {
		opts = append(opts, OrderBy())
	}
	for batch, err := range t.Scan(ctx, opts...) {
		if err != nil {
			return 0, err
		}
		count += int64(batch.Len())
		batch.Release()
	}
	return count, nil
}

func countNulls(ctx context.Context, t storedTable, column string, opts []ScanOption) (nulls int64, err error) {
	stats, _, err := chosenStats(t, column, opts)
	if err != nil || stats.Nulls != compute.Unknown {
		return max(0, stats.Nulls), err
	}
	count := func(x *array.Exec, a array.Array) (int64, error) {
		v, err := array.DecodeValidity(x, a, array.All(a))
		return int64(v.NullCount()), err
	}
	err = fold(ctx, t, column, opts, count, func(n int64) { nulls += n })
	return nulls, err
}

func findExtremes(ctx context.Context, t storedTable, column string, opts []ScanOption) (lo, hi scalar.Scalar, err error) {
	stats, dt, err := chosenStats(t, column, opts)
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
	err = fold(ctx, t, column, opts, extremes, func(s compute.Stats) { all = all.Merge(s) })
	return all.Min, all.Max, err
}

func addUp(ctx context.Context, t storedTable, column string, opts []ScanOption) (scalar.Scalar, error) {
	stats, dt, err := chosenStats(t, column, opts)
	if err != nil {
		return scalar.Scalar{}, err
	}
	sumType, err := compute.SumType(dt)
	if err != nil {
		return scalar.Scalar{}, format.Invalidf("column %q: %w", column, err)
	}
	if !stats.Sum.IsNull() {
		return stats.Sum, nil
	}
	var total compute.Total
	partial := func(x *array.Exec, a array.Array) (t compute.Total, err error) {
		err = t.Add(x, a)
		return t, err
	}
	if err := fold(ctx, t, column, opts, partial, total.Merge); err != nil {
		return scalar.Scalar{}, err
	}
	sum, err := total.Value()
	if err == nil && sum.IsNull() {
		sum = scalar.Zero(sumType)
	}
	return sum, err
}

// chosenStats returns a column's dtype, and its exact statistics if the options choose every row.
func chosenStats(t storedTable, name string, opts []ScanOption) (compute.Stats, dtype.DType, error) {
	p, err := planTable(t, append(slices.Clip(opts), Columns(name)))
	if err != nil {
		return compute.UnknownStats(0), dtype.DType{}, err
	}
	dt := p.dt.Fields()[0].DType
	if p.computes() || p.limited || !p.coversAll(t) {
		return compute.UnknownStats(0), dt, nil
	}
	return exactStats(t, p.paths[0]), dt, nil
}

// coversAll reports whether p reads every row, so that statistics can stand for them.
func (p *plan) coversAll(t storedTable) bool {
	return p.filter == nil && !p.taking && !p.noPruning && (!p.ranged || p.end-p.start == t.extent())
}

// exactStats returns a column's statistics, less any that cannot stand for its values.
func exactStats(t storedTable, path expr.Path) compute.Stats {
	if stats := t.tableStats(path); stats != nil {
		return exact(*stats, path.DType)
	}
	return compute.UnknownStats(0)
}

func exact(s compute.Stats, dt dtype.DType) compute.Stats {
	// The bounds may be of the storage, of the type above it, or NaN from an old release.
	for _, bound := range []scalar.Scalar{s.Min, s.Max} {
		if !bound.DType().SameValues(dt) || dt.IsFloat() && math.IsNaN(bound.Float()) {
			s.MinExact = false
		}
	}
	if sumType, _ := compute.SumType(dt); !dt.IsInteger() || !cannotOverflow(s, sumType) {
		s.Sum = scalar.Scalar{}
	}
	return s
}

// cannotOverflow reports whether no partial sum can have overflowed. Old releases leave those that do out of the total.
func cannotOverflow(s compute.Stats, sumType dtype.DType) bool {
	return !slices.ContainsFunc([]scalar.Scalar{s.Min, s.Max}, func(bound scalar.Scalar) bool {
		_, err := scalar.FromRat(sumType, new(big.Rat).Mul(bound.Rat(), big.NewRat(s.Rows, 1)))
		return bound.IsNull() || err != nil
	})
}

func (f *File) tableStats(path expr.Path) *compute.Stats { return f.fileStats(f.column(path)) }

// fold has the scan's workers summarise each batch of a column, and adds up their results in order.
func fold[T any](ctx context.Context, t Table, column string, opts []ScanOption,
	summarize func(*array.Exec, array.Array) (T, error), add func(T),
) error {
	finish := Finish(func(x *array.Exec, a array.Array) (any, error) {
		s, err := array.As[*array.Struct](x, a, array.All(a))
		if err != nil {
			return nil, err
		}
		return summarize(x, s.Fields()[0])
	})
	for batch, err := range t.Scan(ctx, append(slices.Clip(opts), Columns(column), finish)...) {
		if err != nil {
			return err
		}
		add(batch.Value.(T))
		batch.Release()
	}
	return nil
}
