// Package bytebool stores booleans a byte each.
//
//	vortex.bytebool
//	  buffer  a byte for each row: zero is false, anything else true
//	  child   the validity, if any
package bytebool

import (
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/registry"
)

const (
	id       format.WireID  = "vortex.bytebool"
	encoding array.Encoding = "bytebool"
)

// Plugin returns the reader, the writer and the scheme "bytebool", which applies
// only when asked for by name.
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    "bytebool",
		Readers: []registry.Reader{{ID: id, Read: read}},
		Writers: []registry.Writer{registry.WriterOf(encoding, id, write)},
		Schemes: []registry.Scheme{{
			Name: "bytebool", IDs: []format.WireID{id}, Accepts: isBool, Encode: encode,
			Estimate: func(*array.Exec, *registry.Input) (int, error) { return registry.Skip, nil },
		}},
	}
}

type byteBools struct {
	array.Base
	values []byte
	valid  array.Array
}

func isBool(dt dtype.DType) bool { return dt.Kind() == dtype.KindBool }

func read(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(1, 0, 1)
	n.RequireDType(isBool(n.DType), "not bool")
	return &byteBools{array.NewBase(n.DType, n.Len), n.Values(0, n.Len, 1), n.Valid(0)}, nil
}

func write(_ *array.Exec, a *byteBools) (*wire.Parts, error) {
	return &wire.Parts{Buffers: []wire.Buffer{{Bytes: a.values}}, Children: wire.Children(a.valid)}, nil
}

func encode(x *array.Exec, in *registry.Input) (array.Array, error) {
	a := in.Array.(*array.Bool)
	values, err := x.Alloc(a.Len(), 1)
	if err != nil {
		return nil, err
	}
	clear(values)
	for row := range a.Validity().Mask(a.Bits()).Ones() {
		values[row] = 1
	}
	return &byteBools{array.NewBase(a.DType(), a.Len()), values, a.Validity().AsArray()}, nil
}

func (*byteBools) Encoding() array.Encoding { return encoding }

func (a *byteBools) Children() []array.Child {
	return []array.Child{{Name: "validity", Array: a.valid}}
}

func (a *byteBools) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	return array.ValidityFrom(x, a.valid, rows)
}

func (a *byteBools) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	chosen, err := array.As[array.Fixed](x, array.FromSlice(a.values), rows)
	if err != nil {
		return nil, err
	}
	set, err := array.NewBitmap(x, rows.Len())
	if err != nil {
		return nil, err
	}
	kernel.InRange(set.Bytes(), chosen.Data(), 1, math.MaxUint8)
	v, err := a.DecodeValidity(x, rows)
	if err != nil {
		return nil, err
	}
	return array.NewBool(a.DType(), set, v)
}
