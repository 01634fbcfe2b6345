// Package zigzag stores signed integers as unsigned ones that are small when the
// magnitude is: 0, -1, 1, -2 become 0, 1, 2, 3.
//
//	vortex.zigzag
//	  child  the unsigned integers, of the same width; it holds the validity
package zigzag

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/internal/intstats"
	"github.com/vortex/vortex/registry"
)

const (
	id       format.WireID  = "vortex.zigzag"
	encoding array.Encoding = "zigzag"
)

// Plugin returns the reader, the writer and the scheme "zigzag".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    "zigzag",
		Readers: []registry.Reader{{ID: id, Read: read}},
		Writers: []registry.Writer{registry.WriterOf(encoding, id, write)},
		Schemes: []registry.Scheme{{
			Name: "zigzag", IDs: []format.WireID{id}, Accepts: isSigned, Estimate: estimate, Encode: encode,
		}},
	}
}

type zigzag struct {
	array.Base
	folded array.Array
}

func isSigned(dt dtype.DType) bool { return dt.IsInteger() && dt.PType().IsSigned() }

func unsigned(dt dtype.DType) dtype.DType {
	return dt.PType().Unsigned().DType().WithNullable(dt.Nullable())
}

func read(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(0, 1, 1)
	n.RequireDType(isSigned(n.DType), "not a signed integer type")
	if n.Err() != nil {
		return nil, n.Err()
	}
	return &zigzag{array.NewBase(n.DType, n.Len), n.Child(0, unsigned(n.DType), n.Len)}, nil
}

func write(_ *array.Exec, a *zigzag) (*wire.Parts, error) {
	return &wire.Parts{Children: wire.Children(a.folded)}, nil
}

// estimate looks for outliers below zero, which a frame of reference cannot leave out.
func estimate(x *array.Exec, in *registry.Input) (int, error) {
	stats := intstats.Of(in)
	if !stats.HasNegative() {
		return registry.Skip, nil
	}
	whole, err := stats.Frame(x)
	if size := stats.FoldedSize(); size < whole.Size-whole.Size/32 {
		return size, err
	}
	return registry.Skip, err
}

func encode(x *array.Exec, in *registry.Input) (array.Array, error) {
	a, dt := in.Array.(array.Fixed), in.Array.DType()
	data, err := x.Alloc(a.Len(), dt.Width())
	if err != nil {
		return nil, err
	}
	kernel.ZigZagEncode(data, a.Data(), dt.Width())
	folded, err := array.NewFixed(unsigned(dt), data, a.Validity())
	return &zigzag{array.NewBase(dt, a.Len()), folded}, err
}

func (*zigzag) Encoding() array.Encoding { return encoding }

func (a *zigzag) Children() []array.Child { return []array.Child{{Name: "folded", Array: a.folded}} }

func (a *zigzag) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	return array.DecodeFixed(x, a, rows)
}

func (a *zigzag) DecodeInto(x *array.Exec, rows array.Rows, sink array.Sink) (array.Validity, error) {
	width := a.DType().Width()
	return sink.Map(x, a.folded, rows, width, func(_ int, dst, src []byte) error {
		kernel.ZigZagDecode(dst, src, width)
		return nil
	})
}

func (a *zigzag) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	return array.DecodeValidity(x, a.folded, rows)
}
