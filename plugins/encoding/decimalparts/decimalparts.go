// Package decimalparts stores decimals as integers, so that the integer encodings apply.
//
//	vortex.decimal_byte_parts
//	  metadata  1: the type of the child; 2: zero
//	  child     the unscaled values, signed; it holds the validity
//
//	vortex.decimal_byte_parts.v2
//	  metadata  1: the type of the top part; 2: the type of each lower part
//	  children  the top part, signed, which holds the validity; up to three lower
//	            parts, unsigned, most significant first
//
// Each lower part stands for 64 bits, whatever its type. The second ID is written
// only for values beyond 64 bits, and only if its edition is enabled.
package decimalparts

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/registry"
)

const (
	id       format.WireID  = "vortex.decimal_byte_parts"
	wideID   format.WireID  = "vortex.decimal_byte_parts.v2"
	encoding array.Encoding = "decimalparts"

	maxLower = 3
)

// Plugin returns the readers, the writer and the scheme "decimalparts".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    "decimalparts",
		Readers: []registry.Reader{{ID: id, Read: read}, {ID: wideID, Read: read}},
		Writers: []registry.Writer{{Encoding: encoding, IDs: []format.WireID{id, wideID}, Write: write}},
		Schemes: []registry.Scheme{{Name: "decimalparts", IDs: []format.WireID{id}, Accepts: isDecimal, Estimate: estimate, Encode: encode}},
	}
}

type parts struct {
	array.Base
	top   array.Array
	lower []array.Array
}

func isDecimal(dt dtype.DType) bool { return dt.Kind() == dtype.KindDecimal }

func read(_ *array.Exec, n *wire.Node) (array.Array, error) {
	m := n.Fields()
	var lowerTypes []uint64
	if n.ID == wideID {
		lowerTypes = m.Uints(2)
	} else {
		n.Require(m.Uint(2) == 0, "lower parts need %s", wideID)
	}
	n.RequireDType(isDecimal(n.DType), "not a decimal")
	n.Require(m.Integer(1).PType().IsSigned(), "the top part is %s, not a signed integer", m.PType(1))
	n.Require(len(lowerTypes) <= maxLower, "%d lower parts", len(lowerTypes))
	n.Expect(0, 1+len(lowerTypes), 1+len(lowerTypes))
	a := &parts{Base: array.NewBase(n.DType, n.Len), top: n.Child(0, m.Integer(1).WithNullable(n.DType.Nullable()), n.Len)}
	for i, ptype := range lowerTypes {
		n.Require(ptype <= uint64(dtype.U64), "lower part %d is not an unsigned integer", i)
		if n.Err() != nil {
			break
		}
		a.lower = append(a.lower, n.Child(1+i, dtype.PType(ptype).DType(), n.Len))
	}
	return a, nil
}

func write(_ *array.Exec, stored array.Array) (*wire.Parts, error) {
	a, ok := stored.(*parts)
	if !ok {
		return nil, nil
	}
	m := wire.Message{}.PType(1, a.top.DType())
	if len(a.lower) == 0 {
		return &wire.Parts{ID: id, Metadata: m, Children: wire.Children(a.top)}, nil
	}
	types := make([]uint64, len(a.lower))
	for i, part := range a.lower {
		types[i] = uint64(part.DType().PType())
	}
	return &wire.Parts{ID: wideID, Metadata: m.Uints(2, types), Children: append(wire.Children(a.top), wire.Children(a.lower...)...)}, nil
}

func (*parts) Encoding() array.Encoding { return encoding }

func (a *parts) Children() []array.Child {
	children := []array.Child{{Name: "top", Array: a.top}}
	for _, part := range a.lower {
		children = append(children, array.Child{Name: "lower", Array: part})
	}
	return children
}
