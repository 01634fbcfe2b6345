package writer

import (
	"context"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/bridge/gorows"
)

// BadRows gives handle each Go value that cannot be written, with the reason, and goes on without it
// unless handle returns an error. Without it such a row gives up the file. Handle is called during Write, one call at a time.
func BadRows(handle func(row any, err error) error) Option {
	return func(c *config) { c.goRows.BadRow = handle }
}

// ReplaceInvalidUTF8 writes U+FFFD for each run of bytes in a Go string that is not UTF-8.
// If two keys of a map then become the same, one gets a number after it.
func ReplaceInvalidUTF8() Option { return func(c *config) { c.goRows.ReplaceInvalidUTF8 = true } }

// TruncateTimes cuts each time.Time and time.Duration down to the unit of its column.
func TruncateTimes() Option { return func(c *config) { c.goRows.TruncateTimes = true } }

// ZeroTimeAsNull makes the columns of time.Time nullable, and writes the zero time as a null.
// With reader.NullAsZero they read back as they were.
func ZeroTimeAsNull() Option { return func(c *config) { c.goRows.ZeroTimeIsNull = true } }

// Schema gives the dtype of Go rows of map[string]any. A key that a row lacks is a null, and
// one that the dtype lacks is an error. A value may be of any Go type that fits its column exactly:
// a number of any kind, a slice, a map, or a string for a type that reads text, such as a timestamp.
// It also gives the extension type of a column of values that only that type converts, such as netip.Addr.
func Schema(dt dtype.DType) Option { return func(c *config) { c.goRows.Schema = dt } }

func newEncoder[T any](opts []Option) (*gorows.Encoder[T], error) {
	c, err := newConfig(opts)
	if err != nil {
		return nil, err
	}
	c.goRows.Named = c.registry.NamedType
	return gorows.NewEncoder[T](c.goRows)
}

// Batch gathers Go values as columns, for whatever takes arrays, such as a [Stream]. They map
// to a dtype as for [Save]. It serves one goroutine at a time.
type Batch[T any] struct {
	encoder *gorows.Encoder[T]
	memory  *array.Exec
	rows    builder.Builder
	given   int64
}

// NewBatch returns an empty batch. Of the options, those for Go values apply.
func NewBatch[T any](ctx context.Context, opts ...Option) (*Batch[T], error) {
	encoder, err := newEncoder[T](opts)
	if err != nil {
		return nil, err
	}
	x := array.NewExec(ctx, unlimited)
	return &Batch[T]{encoder: encoder, memory: x, rows: builder.NewCopying(x, encoder.DType)}, nil
}

// DType returns the type of the rows.
func (b *Batch[T]) DType() dtype.DType { return b.encoder.DType }

// Options returns those that the tags of T stand for.
func (b *Batch[T]) Options() []Option { return taggedOptions(b.encoder.Shape) }

// Append adds copies of rows. After an error it has added none, and can be used again.
func (b *Batch[T]) Append(rows ...T) error {
	b.given += int64(len(rows))
	return b.encoder.Append(b.memory, b.rows, rows, b.given-int64(len(rows)))
}

// Len returns the number of rows.
func (b *Batch[T]) Len() int { return b.rows.Len() }

// Size returns the bytes that the rows take.
func (b *Batch[T]) Size() int { return b.rows.Size() }

// Finish returns the rows, and leaves the batch empty.
func (b *Batch[T]) Finish() (array.Array, error) {
	a, err := b.rows.Finish()
	b.memory = b.memory.Fork()
	b.rows = builder.NewCopying(b.memory, b.DType())
	return a, err
}
