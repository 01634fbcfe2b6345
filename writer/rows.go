package writer

import (
	"cmp"
	"context"
	"io"
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/bridge/gorows"
	"github.com/vortex/vortex/internal/support/safely"
)

// Save writes Go values, usually structs, to the file at path, as [Create] does.
//
// Bools, numbers, strings, []byte, structs, slices, arrays and maps become the dtypes of
// their kind; a time.Time a timestamp, a time.Duration a duration, a [16]byte type named UUID
// a uuid, and a [dtype.ExtValue] its extension type. A nil pointer, slice or map is null, as is a
// sql.Null type that is not valid; zero and empty are not. Rows of map[string]any need a [Schema].
// A value that its column cannot hold exactly is an error.
//
// The tag `vortex:"name,option,..."` names a field's column, or leaves it out with "-". The options are:
//
//	decimal(9,2)   for a scalar.Decimal, or an integer that counts the last digit
//	s, ms, us, ns  the unit of a time.Time or time.Duration; the default, ns, spans the years 1678 to 2261
//	zone=NAME      a time.Time's zone: UTC by default, and none if NAME is empty
//	date, time     a time.Time at midnight as a date; a time.Duration as a time of day
//	uuid           any [16]byte as a uuid
//	type=NAME      any Go type as the extension type that converts it, a scalar.GoValuer
//	scheme=NAME    as [Scheme]
//	index=KIND     as [Index]; it may be repeated
//	encrypt=KEY_ID as [Encrypt]
//	storage        when reading, the storage of an extension column
func Save[T any](ctx context.Context, path string, rows []T, opts ...Option) error {
	w, err := CreateRows[T](ctx, path, opts...)
	if err != nil {
		return err
	}
	if err := w.Write(rows...); err != nil {
		return err
	}
	return w.Close()
}

// Rows is a [Writer] of Go values, which map to dtypes as for [Save].
type Rows[T any] struct {
	*Writer
	encoder *gorows.Encoder[T]
	// given counts the rows that the caller has passed, and count those of them that are kept.
	given, count int64
	memory       *array.Exec
	pending      builder.Builder
}

// NewRows is [New] for Go values.
func NewRows[T any](ctx context.Context, w io.Writer, opts ...Option) (*Rows[T], error) {
	return newRows[T](opts, func(dt dtype.DType, opts []Option) (*Writer, error) { return New(ctx, w, dt, opts...) })
}

// CreateRows is [Create] for Go values.
func CreateRows[T any](ctx context.Context, path string, opts ...Option) (*Rows[T], error) {
	return newRows[T](opts, func(dt dtype.DType, opts []Option) (*Writer, error) { return Create(ctx, path, dt, opts...) })
}

func newRows[T any](opts []Option, open func(dtype.DType, []Option) (*Writer, error)) (*Rows[T], error) {
	encoder, err := newEncoder[T](opts)
	if err != nil {
		return nil, err
	}
	w, err := open(encoder.DType, append(taggedOptions(encoder.Shape), opts...))
	if err != nil {
		return nil, err
	}
	rows := &Rows[T]{Writer: w, encoder: encoder}
	w.flushRows = func() error { return rows.flush(rows.pass) }
	return rows, nil
}

// Write appends copies of rows. An error names the row and the column, and gives up the file; see [BadRows].
func (w *Rows[T]) Write(rows ...T) error {
	return w.run(func() error {
		if len(rows) < 2*w.settings.ZoneRows || w.plan.concurrency == 1 {
			return w.gather(rows, w.pass)
		}
		// Turning rows into columns takes about as long as all that follows, so it runs ahead.
		zones := make(chan gathered, 2)
		var gatherErr error
		go func() {
			defer close(zones)
			gatherErr = safely.Do(func() error {
				return w.gather(rows, func(z gathered) error { zones <- z; return w.x.Context().Err() })
			})
		}()
		var err error
		for z := range zones {
			if err == nil {
				err = safely.Do(func() error { return w.pass(z) })
			}
			if err != nil {
				w.cancel()
			}
		}
		return cmp.Or(err, gatherErr)
	})
}

// gathered is rows as columns, with the owner of their memory.
type gathered struct {
	columns array.Array
	memory  *array.Exec
}

// gather appends rows to those that are pending, and emits each zone that fills.
func (w *Rows[T]) gather(rows []T, emit func(gathered) error) error {
	// Looking at the size this often keeps rows of large values within the buffer.
	const step = 512
	for len(rows) > 0 {
		if w.pending == nil {
			w.memory = array.NewExec(w.x.Context(), unlimited)
			w.pending = builder.NewCopying(w.memory, w.dt)
		}
		zone := int64(w.settings.ZoneRows)
		n := min(len(rows), step, int(zone-w.count%zone))
		before := w.pending.Len()
		if err := w.encoder.Append(w.memory, w.pending, rows[:n], w.given); err != nil {
			return err
		}
		rows, w.given, w.count = rows[n:], w.given+int64(n), w.count+int64(w.pending.Len()-before)
		if w.count%zone == 0 || w.pending.Size() > w.plan.bufferBytes/8 {
			if err := w.flush(emit); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Rows[T]) flush(emit func(gathered) error) error {
	if w.pending == nil {
		return nil
	}
	a, err := w.pending.Finish()
	if w.pending = nil; err != nil {
		return err
	}
	return emit(gathered{a, w.memory})
}

func (w *Rows[T]) pass(z gathered) error {
	defer z.memory.Release()
	return w.accept(z.columns)
}

// Close is [Writer.Close].
func (w *Rows[T]) Close() error { return w.Writer.Close() }

// unlimited is for data that the caller already has in memory.
var unlimited = format.Limits{MaxBatchBytes: math.MaxInt}

// Column returns a copy of Go values as an array, for [array.Table] or [Writer.WriteColumn].
// They map to a dtype as for [Save]. Numbers need no copy: see [array.FromSlice].
func Column[T any](ctx context.Context, values []T) (array.Array, error) {
	b, err := NewBatch[T](ctx)
	if err == nil {
		err = b.rows.Grow(len(values))
	}
	if err == nil {
		err = b.Append(values...)
	}
	if err != nil {
		return nil, err
	}
	return b.Finish()
}
