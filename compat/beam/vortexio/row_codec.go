package vortexio

import (
	"context"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/query/folders"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

// Rows cross the shuffle as Vortex scalars, so that they are written as writer.Save would write
// them. Beam's own coder does not tell a nil slice or map from an empty one within another.

// rowStart begins each encoded row, which is thus never a blank.
const rowStart = 1

// rowEncoder serves one goroutine.
type rowEncoder[T any] struct {
	batch   *writer.Batch[T]
	columns folders.Split
}

func newRowEncoder[T any](ctx context.Context, s sink, r *registry.Registry) (e rowEncoder[T], err error) {
	opts := []writer.Option{writer.Registry(r)}
	for _, mend := range []struct {
		on     bool
		option writer.Option
	}{{s.ReplaceInvalidUTF8, writer.ReplaceInvalidUTF8()}, {s.TruncateTimes, writer.TruncateTimes()}, {s.ZeroTimeAsNull, writer.ZeroTimeAsNull()}} {
		if mend.on {
			opts = append(opts, mend.option)
		}
	}
	if e.batch, err = writer.NewBatch[T](context.WithoutCancel(ctx), opts...); err == nil {
		e.columns, err = folders.NewSplit(e.batch.DType(), s.PartitionBy)
	}
	return e, err
}

// encode returns the folders that a row's keys name, and the rest of it.
func (e rowEncoder[T]) encode(ctx context.Context, row T) (folder string, encoded []byte, err error) {
	if err := e.batch.Append(row); err != nil {
		return "", nil, err
	}
	column, err := e.batch.Finish()
	if err != nil {
		return "", nil, err
	}
	value, err := array.ScalarAt(array.NewExec(ctx, format.Limits{}), column, 0)
	if err == nil && len(e.columns.KeyFields) > 0 {
		keys, _ := scalar.Composite(e.columns.KeyType, folders.Pick(value.Items(), e.columns.KeyFields)...) // they are its fields
		value, _ = scalar.Composite(e.columns.FileType, folders.Pick(value.Items(), e.columns.FileFields)...)
		folder, err = folders.Path(keys)
	}
	return folder, append([]byte{rowStart}, wire.EncodeScalar(value)...), err
}

// decodeRows returns the next batch of encoded rows, and whether more may follow.
func decodeRows(ctx context.Context, dt dtype.DType, next func(*[]byte) bool) (batch array.Array, more bool, err error) {
	const batchRows, batchBytes = 8192, 8 << 20
	b := builder.NewCopying(array.NewExec(ctx, format.Limits{}), dt)
	var encoded []byte
	for rows, size := 0, 0; rows < batchRows && size < batchBytes; {
		more = next(&encoded)
		if !more {
			break
		}
		if len(encoded) == 0 {
			continue
		}
		value, err := wire.DecodeScalar(encoded[1:], dt)
		if err == nil {
			err = b.AppendScalar(value, 1)
		}
		if err != nil {
			return nil, false, err
		}
		rows, size = rows+1, size+len(encoded)
	}
	batch, err = b.Finish()
	return batch, more, err
}
