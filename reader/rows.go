package reader

import (
	"context"
	"errors"
	"iter"
	"os"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/bridge/gorows"
)

// Load returns the rows of the file at path, or of the .vortex files in the folder there, as Go values.
// It is [Open] and [Collect] in one call. [Opening] gives it the options of Open.
func Load[T any](ctx context.Context, path string, opts ...ScanOption) ([]T, error) {
	opening := newQuery(0, opts).opening
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		u, err := openFolder(ctx, path, opening)
		if err != nil {
			return nil, err
		}
		return Collect[T](ctx, u, opts...)
	}
	f, err := Open(path, opening...)
	if err != nil {
		return nil, err
	}
	rows, err := Collect[T](ctx, f, opts...)
	return rows, errors.Join(err, f.Close())
}

// Opening gives [Load] the options with which to open its files. Other scans ignore it.
func Opening(opts ...Option) ScanOption {
	return func(q *query) { q.opening = append(q.opening, opts...) }
}

// NullAsZero reads a null as the zero value where a Go type has no nil for it.
func NullAsZero() ScanOption { return func(q *query) { q.nullAsZero = true } }

// Strict makes it an error for a field of a Go struct, at any depth, to match no column. Without it such a field stays zero.
func Strict() ScanOption { return func(q *query) { q.strict = true } }

// Collect returns all the rows that [Each] would yield.
func Collect[T any](ctx context.Context, t Table, opts ...ScanOption) ([]T, error) {
	return collect(rowBatches[T](ctx, t, opts))
}

// Each yields the rows of a scan as Go values, which map to dtypes as for writer.Save.
// They share no memory with the file, and are never overwritten.
//
// For a struct, only the columns that it has are read. They match by name, or failing that
// by name in another case, and a field with no column stays zero. A number may be read into
// any type of its kind that holds it. A value that does not fit is an error, and so is a null
// where there is no pointer, slice, map or sql.Null type to hold it, unless some file of a [Union] lacks the column.
//
// With map[string]any for a struct, or any for whatever, the values take the Go types that suit their
// dtypes: a list is a []any, a decimal a scalar.Decimal, and an extension value what its type gives.
func Each[T any](ctx context.Context, t Table, opts ...ScanOption) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for rows, err := range rowBatches[T](ctx, t, opts) {
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, row := range rows {
				if !yield(row, nil) {
					return
				}
			}
		}
	}
}

// Column returns one column, named as for [Columns], as Go values.
func Column[T any](ctx context.Context, t Table, name string, opts ...ScanOption) ([]T, error) {
	return collect(goBatches[T](ctx, t, append(slices.Clip(opts), Columns(name)), true))
}

func collect[T any](batches iter.Seq2[[]T, error]) ([]T, error) {
	var parts [][]T
	for values, err := range batches {
		if err != nil {
			return nil, err
		}
		parts = append(parts, values)
	}
	if len(parts) == 1 {
		return parts[0], nil
	}
	return slices.Concat(parts...), nil
}

// rowBatches chooses the columns of T, unless the options choose others.
func rowBatches[T any](ctx context.Context, t Table, opts []ScanOption) iter.Seq2[[]T, error] {
	dt, err := t.DType(), error(nil)
	if q := newQuery(0, opts); q.computes() {
		dt, err = t.ScanDType(opts...)
	}
	if shape, shapeErr := gorows.Of[T](); err == nil && shapeErr == nil {
		if positions, ok, err := shape.Columns(dt); ok && err == nil {
			opts = append([]ScanOption{Fields(positions...)}, opts...)
		}
	}
	return goBatches[T](ctx, t, opts, false) // which meets any error again
}

// goBatches has the scan's workers turn each batch, or its only column, into Go values.
func goBatches[T any](ctx context.Context, t Table, opts []ScanOption, onlyColumn bool) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		decoder, err := bind[T](t, opts, onlyColumn)
		if err != nil {
			yield(nil, err)
			return
		}
		finish := Finish(func(x *array.Exec, a array.Array) (any, error) {
			if onlyColumn {
				s, err := array.As[*array.Struct](x, a, array.All(a))
				if err != nil {
					return nil, err
				}
				a = s.Fields()[0]
			}
			return gorows.Decode[T](x, decoder, a)
		})
		for batch, err := range t.Scan(ctx, append(slices.Clip(opts), finish)...) {
			var values []T
			if err == nil {
				values = batch.Value.([]T)
				batch.Release()
			}
			if !yield(values, err) {
				return
			}
		}
	}
}

func bind[T any](t Table, opts []ScanOption, onlyColumn bool) (gorows.Decoder, error) {
	shape, err := gorows.Of[T]()
	if err != nil {
		return gorows.Decoder{}, err
	}
	dt, err := t.ScanDType(opts...)
	if err != nil {
		return gorows.Decoder{}, err
	}
	q := newQuery(0, opts)
	reading := gorows.Reading{Strict: q.strict}
	if u, ok := t.(*Union); ok || q.nullAsZero {
		reading.NullIsZero = func(path string) bool { return q.nullAsZero || u.lacked[path] }
	}
	if onlyColumn {
		dt, reading.Path = dt.Fields()[0].DType, dt.Fields()[0].Name
	}
	return shape.Bind(dt, reading)
}
