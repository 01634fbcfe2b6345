package zstd

import (
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/encoding/internal/blocks"
	"github.com/vortex/vortex/plugins/encoding/internal/text"
	"github.com/vortex/vortex/plugins/encoding/varbin"
	"github.com/vortex/vortex/registry"
)

const varbinID format.WireID = "vortex.varbin"

func readBuffers(x *array.Exec, n *wire.Node) (array.Array, error) {
	m := n.Fields()
	sizes, children := m.Uints(3), n.NumChildren()
	if m.Has(7) {
		children = m.Count(7)
	}
	n.Expect(len(sizes), children, children+1)
	if n.Err() != nil {
		return nil, n.Err()
	}
	buffers := make([]wire.Buffer, len(sizes))
	for i, size := range sizes {
		var err error
		frame := blocks.Frame{Data: n.Ranged(i), Size: int(min(size, math.MaxInt32))}
		if buffers[i].Bytes, err = frame.Inflate(x, inflateWith(plainDecoder)); err != nil {
			return nil, err
		}
	}
	return n.Inner(format.WireID(m.Bytes(1)), m.Bytes(2), buffers, children), nil
}

// deflated is a varbin array whose bytes are compressed when it is written.
type deflated struct{ *varbin.Array }

func (deflated) Encoding() array.Encoding { return buffersName }

func encodeBuffers(x *array.Exec, in *registry.Input) (array.Array, error) {
	c, err := text.ColumnOf(x, in)
	if err != nil {
		return nil, err
	}
	inner, err := varbin.New(in.Array.DType(), c.Data, array.FromSlice(c.Offsets), c.Validity.AsArray())
	return deflated{inner}, err
}

func writeBuffers(_ *array.Exec, a deflated) (*wire.Parts, error) {
	data, offsets, valid := a.Parts()
	frame, err := deflate(nil, data)
	if err != nil {
		return nil, err
	}
	// A dtype is a message whose one field gives the kind.
	const boolKind, primitiveKind = 2, 3
	offsetType := wire.Message{}.PType(1, offsets.DType())
	m := wire.Message{}.Bytes(1, []byte(varbinID)).Bytes(2, offsetType).Count(3, len(data)).Count(4, 1).
		Bytes(5, wire.Message{}.Bytes(primitiveKind, offsetType)).Count(6, offsets.Len())
	if valid == nil {
		m = m.Count(7, 1)
	} else {
		m = m.Bytes(5, wire.Message{}.Bytes(boolKind, nil)).Count(6, valid.Len()).Count(7, 2).Count(8, 1)
	}
	return &wire.Parts{Metadata: m, Buffers: []wire.Buffer{{Bytes: frame}}, Children: wire.Children(offsets, valid)}, nil
}
