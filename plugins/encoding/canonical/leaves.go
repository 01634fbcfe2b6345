package canonical

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/encoding/internal/unfetched"
)

func readNull(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(0, 0, 0)
	return array.NewNull(n.Len), nil
}

func writeNull(*array.Exec, *array.Null) (*wire.Parts, error) { return &wire.Parts{}, nil }

func readBool(x *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(1, 0, 1)
	a := &bools{array.NewBase(n.DType, n.Len), n.Ranged(0), n.Fields().Count(1), n.Valid(0)}
	n.Require(a.skip < 8 && n.Len/8+(n.Len%8+a.skip+7)/8 <= a.bits.Len(), "%d bytes for %d bits after %d", a.bits.Len(), n.Len, a.skip)
	if _, inMemory := a.bits.InMemory(); n.Err() != nil || !inMemory {
		return a, n.Err()
	}
	return a.Decode(x, array.All(a))
}

// bools is bits that have yet to be fetched.
type bools struct {
	array.Base
	bits  wire.Ranged
	skip  int
	valid array.Array
}

func (*bools) Encoding() array.Encoding { return "unfetched" }

func (a *bools) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	validity, err := array.ValidityFrom(x, a.valid, rows)
	if err != nil {
		return nil, err
	}
	start, end := rows.Shift(a.skip).Bounds()
	data, err := a.bits.Read(start/8, (end+7)/8)
	if err != nil {
		return nil, err
	}
	skipped := start &^ 7
	return array.NewBool(a.DType(), array.BitmapOf(data, end-skipped).Select(rows.Shift(a.skip-skipped)), validity)
}

func writeBool(_ *array.Exec, a *array.Bool) (*wire.Parts, error) {
	bits := a.Validity().Mask(a.Bits()).Clone()
	return &wire.Parts{Buffers: []wire.Buffer{{Bytes: bits.Bytes()}}, Children: withValidity(a.Validity())}, nil
}

func readPrimitive(x *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(1, 0, 1)
	n.RequireDType(n.DType.Kind() == dtype.KindPrimitive, "not primitive")
	dt := n.DType
	return unfetched.Read(x, n, dt.Width(), func(_ *array.Exec, data []byte, v array.Validity) (array.Array, error) {
		return array.NewFixed(dt, data, v)
	})
}

func writePrimitive(_ *array.Exec, a *array.Primitive) (*wire.Parts, error) {
	return &wire.Parts{Buffers: []wire.Buffer{{Bytes: a.Data(), Align: a.DType().Width()}}, Children: withValidity(a.Validity())}, nil
}
