// Package dict is dictionary encoding: each distinct value once, and a code for each row.
//
//	vortex.dict
//	metadata  1: number of values, 2: type of the codes,
//	          3: whether the codes are nullable; if absent, they are as the array is
//	children  codes, values
//
// A row is null if its code is, or the value that the code names. A null code may be
// out of range. We write null as a value.
package dict

import (
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/registry"
)

const (
	id       format.WireID  = "vortex.dict"
	encoding array.Encoding = "dict"
)

// Plugin returns the reader, the writer and the scheme "dict".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    "dict",
		Readers: []registry.Reader{{ID: id, Read: read}},
		Writers: []registry.Writer{registry.WriterOf(encoding, id, write)},
		Schemes: []registry.Scheme{scheme()},
	}
}

func read(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(0, 2, 2)
	m := n.Fields()
	nullable := m.Bool(3) || !m.Has(3) && n.DType.Nullable()
	codes, values := n.Child(0, m.Integer(2).WithNullable(nullable), n.Len), n.Child(1, n.DType, m.Count(1))
	if n.Err() != nil {
		return nil, n.Err()
	}
	return New(codes, NewValues(values))
}

func write(_ *array.Exec, a *dict) (*wire.Parts, error) {
	values := a.values.encoded
	if uint64(values.Len()) > math.MaxUint32 {
		return nil, nil
	}
	return &wire.Parts{
		Metadata: wire.Message{}.Count(1, values.Len()).PType(2, a.codes.DType()).Bool(3, a.codes.DType().Nullable()),
		Children: []wire.Child{{Array: a.codes, Skip: []string{"vortex.dict"}}, {Array: values, Skip: []string{"vortex.runend", "fastlanes.rle"}}},
	}, nil
}
