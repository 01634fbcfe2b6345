package canonical

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
)

func readNull(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(0, 0, 0)
	return array.NewNull(n.Len), nil
}

func writeNull(*array.Exec, *array.Null) (*wire.Parts, error) { return &wire.Parts{}, nil }

func readBool(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(1, 0, 1)
	skip, bits := n.Fields().Count(1), n.Buffer(0)
	n.Require(skip < 8 && n.Len/8+(n.Len%8+skip+7)/8 <= len(bits), "%d bytes for %d bits after %d", len(bits), n.Len, skip)
	validity := n.Validity(0)
	if n.Err() != nil {
		return nil, n.Err()
	}
	return array.NewBool(n.DType, array.BitmapOf(bits, skip+n.Len).Slice(skip, skip+n.Len), validity)
}

func writeBool(_ *array.Exec, a *array.Bool) (*wire.Parts, error) {
	bits := a.Validity().Mask(a.Bits()).Clone()
	return &wire.Parts{Buffers: []wire.Buffer{{Bytes: bits.Bytes()}}, Children: withValidity(a.Validity())}, nil
}

func readPrimitive(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(1, 0, 1)
	n.Require(n.DType.Kind() == dtype.KindPrimitive, "%s is not primitive", n.DType)
	return array.NewFixed(n.DType, n.Values(0, n.Len, n.DType.Width()), n.Validity(0))
}

func writePrimitive(_ *array.Exec, a *array.Primitive) (*wire.Parts, error) {
	return &wire.Parts{Buffers: []wire.Buffer{{Bytes: a.Data(), Align: a.DType().Width()}}, Children: withValidity(a.Validity())}, nil
}
