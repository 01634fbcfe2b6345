package canonical

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
)

func readChunked(x *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(0, 1, n.NumChildren())
	stored := n.Child(0, dtype.U64.DType(), n.NumChildren())
	if n.Err() != nil {
		return nil, n.Err()
	}
	decoded, err := array.As[array.Fixed](x, stored, array.All(stored))
	if err != nil {
		return nil, err
	}
	offsets := array.Values[uint64](decoded)
	chunks := make([]array.Array, len(offsets)-1)
	for i := range chunks {
		n.Require(offsets[i] <= offsets[i+1] && offsets[i+1] <= uint64(n.Len), "chunk %d is outside the array", i)
		chunks[i] = n.DeferredChild(i+1, n.DType, int(offsets[i+1]-offsets[i]))
	}
	if n.Err() != nil {
		return nil, n.Err()
	}
	return builder.NewChunked(n.DType, chunks...)
}

func writeChunked(_ *array.Exec, a *builder.Chunked) (*wire.Parts, error) {
	offsets := make([]uint64, len(a.Chunks())+1)
	for i, chunk := range a.Chunks() {
		offsets[i+1] = offsets[i] + uint64(chunk.Len())
	}
	return &wire.Parts{Children: append(wire.Children(array.FromSlice(offsets)), wire.Children(a.Chunks()...)...)}, nil
}

func readMasked(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(0, 1, 2)
	child, valid := n.Child(0, n.DType.AsNonNullable(), n.Len), n.Valid(1)
	if n.Err() != nil || !n.DType.Nullable() {
		return child, n.Err()
	}
	return array.NewMasked(child, valid)
}

// writeMasked declines a nullable child, which could be stored with a validity that the node cannot have.
func writeMasked(_ *array.Exec, a *array.Masked) (*wire.Parts, error) {
	if a.Child().DType().Nullable() {
		return nil, nil
	}
	return &wire.Parts{Children: wire.Children(a.Child(), a.Valid())}, nil
}
