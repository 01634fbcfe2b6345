package vortexio

import (
	"context"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/bridge/gorows"
)

// Rows cross the shuffle as Vortex scalars, so that they are written as writer.Save would write
// them. Beam's own coder does not tell a nil slice or map from an empty one within another.

// rowStart begins each encoded row, which is thus never a blank.
const rowStart = 1

func encodeRow[T any](ctx context.Context, shape *gorows.Shape, row T) ([]byte, error) {
	x := array.NewExec(ctx, format.Limits{})
	defer x.Release()
	b := builder.NewCopying(x, shape.DType)
	if err := gorows.Append(x, b, shape, []T{row}, 0); err != nil {
		return nil, err
	}
	column, err := b.Finish()
	if err != nil {
		return nil, err
	}
	value, err := array.ScalarAt(x, column, 0)
	return append([]byte{rowStart}, wire.EncodeScalar(value)...), err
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
