// Package sparse stores one value for most rows, and patches for the rest.
//
//	vortex.sparse
//	  metadata  1: the patches
//	  buffer    the fill value, as a scalar
//	  children  the positions of the patches; their values
//
// The fill and the patches may each be null. Every dtype is read; bools, primitives,
// text and binary are written.
package sparse

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/toolkit"
	"github.com/vortex/vortex/registry"
)

const (
	id       format.WireID  = "vortex.sparse"
	encoding array.Encoding = "sparse"
)

// Plugin returns the reader, the writer and the scheme "sparse".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    "sparse",
		Readers: []registry.Reader{{ID: id, Read: read}},
		Writers: []registry.Writer{registry.WriterOf(encoding, id, write)},
		Schemes: []registry.Scheme{{Name: "sparse", IDs: []format.WireID{id}, Accepts: isPortable, Estimate: estimate, Encode: encode}},
	}
}

type sparse struct {
	array.Base
	fill    scalar.Scalar
	patches *toolkit.Patches
}

func isPortable(dt dtype.DType) bool {
	return dt.Kind() == dtype.KindBool || dt.Kind() == dtype.KindPrimitive || dt.IsBytes()
}

func read(_ *array.Exec, n *wire.Node) (array.Array, error) {
	a := &sparse{Base: array.NewBase(n.DType, n.Len), fill: n.Scalar(n.Buffer(0), n.DType)}
	var next int
	a.patches, next = toolkit.ReadPatches(n, 1, 0, n.DType)
	n.Require(a.patches != nil, "the patches are missing")
	n.Expect(1, next, next)
	return a, nil
}

// write declines an offset, on which early releases abort.
func write(_ *array.Exec, a *sparse) (*wire.Parts, error) {
	if !isPortable(a.DType()) || a.patches.Offset() != 0 {
		return nil, nil
	}
	parts := &wire.Parts{Buffers: []wire.Buffer{{Bytes: wire.EncodeScalar(a.fill)}}}
	a.patches.Write(parts, 1)
	return parts, nil
}

func (*sparse) Encoding() array.Encoding { return encoding }

func (a *sparse) Children() []array.Child { return a.patches.Children() }
