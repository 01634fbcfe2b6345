// Package runend stores each stretch of equal values once, with where it ends.
//
//	vortex.runend
//	  metadata  1: the type of the ends; 2: the number of runs; 3: an offset
//	  children  the ends, unsigned and increasing; the values, which hold the validity
//
// Row r has the value of the first run whose end is above r+offset. The last end may
// lie past the last row. Every dtype is read; bools and primitives are written, as
// they are all that every release reads.
package runend

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/internal/positions"
	"github.com/vortex/vortex/registry"
)

const (
	id       format.WireID  = "vortex.runend"
	encoding array.Encoding = "runend"
)

// Plugin returns the reader, the writer and the scheme "runend".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    "runend",
		Readers: []registry.Reader{{ID: id, Read: read}},
		Writers: []registry.Writer{registry.WriterOf(encoding, id, write)},
		Schemes: []registry.Scheme{{Name: "runend", IDs: []format.WireID{id}, Accepts: isPortable, Estimate: estimate, Encode: encode}},
	}
}

type runEnd struct {
	array.Base
	ends   *positions.Index
	values array.Array
	offset int
}

func isPortable(dt dtype.DType) bool {
	return dt.Kind() == dtype.KindBool || dt.Kind() == dtype.KindPrimitive
}

func read(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(0, 2, 2)
	m := n.Fields()
	return &runEnd{array.NewBase(n.DType, n.Len), positions.ReadIndex(n, 0, m, 1, m.Count(2)), n.Child(1, n.DType, m.Count(2)), m.Count(3)}, nil
}

func write(_ *array.Exec, a *runEnd) (*wire.Parts, error) {
	if !isPortable(a.DType()) {
		return nil, nil
	}
	m := wire.Message{}.PType(1, a.ends.Stored.DType()).Count(2, a.values.Len())
	if a.offset != 0 {
		m = m.Count(3, a.offset)
	}
	return &wire.Parts{Metadata: m, Children: []wire.Child{a.ends.Child(), {Array: a.values, Skip: []string{"fastlanes.rle"}}}}, nil
}

func (*runEnd) Encoding() array.Encoding { return encoding }

func (a *runEnd) Children() []array.Child {
	return []array.Child{{Name: "ends", Array: a.ends.Stored}, {Name: "values", Array: a.values}}
}
