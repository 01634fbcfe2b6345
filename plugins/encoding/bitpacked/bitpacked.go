// Package bitpacked stores integers in as few bits as most of them need.
//
//	fastlanes.bitpacked
//	  metadata  1: bits for each value; 2: values to skip, below 1,024; 3: patches
//	  buffer    blocks of 1,024 values in the FastLanes order, 128 × bits bytes each
//	  children  those of the patches, if any; the validity, if any
//
// Packed values extend with zeros. Those that do not fit are patches.
package bitpacked

import (
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel/lanes"
	"github.com/vortex/vortex/plugins/internal/deliver"
	"github.com/vortex/vortex/plugins/internal/intstats"
	"github.com/vortex/vortex/plugins/toolkit"
	"github.com/vortex/vortex/registry"
)

const (
	id       format.WireID  = "fastlanes.bitpacked"
	encoding array.Encoding = "bitpacked"
)

// Plugin returns the reader, the writer and the scheme "bitpacked".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    "bitpacked",
		Readers: []registry.Reader{{ID: id, Read: read}},
		Writers: []registry.Writer{registry.WriterOf(encoding, id, write)},
		Schemes: []registry.Scheme{{
			Name: "bitpacked", IDs: []format.WireID{id}, Accepts: dtype.DType.IsInteger, Estimate: estimate, Encode: encode,
		}},
	}
}

type packed struct {
	array.Base
	blocks       wire.Ranged
	bits, offset int
	patches      *toolkit.Patches
	valid        array.Array
}

func read(_ *array.Exec, n *wire.Node) (array.Array, error) {
	m := n.Fields()
	a := &packed{Base: array.NewBase(n.DType, n.Len), blocks: n.Ranged(0), bits: m.Count(1), offset: m.Count(2)}
	n.RequireDType(n.DType.IsInteger(), "not an integer type")
	switch {
	case n.Err() != nil:
		return nil, n.Err()
	case a.bits > 8*n.DType.Width():
		return nil, format.Corruptf("%d bits for a value of %s", a.bits, n.DType)
	case a.offset >= lanes.BlockLen || n.Len >= math.MaxInt/2:
		return nil, format.Corruptf("%d rows at offset %d", n.Len, a.offset)
	}
	if a.bits > 0 && n.Len > 0 {
		n.RangedValues(0, intstats.Blocks(a.offset+n.Len), lanes.BlockBytes(a.bits))
	}
	var next int
	a.patches, next = toolkit.ReadPatches(n, 3, 0, n.DType)
	n.Expect(1, next, next+1)
	a.valid = n.Valid(next)
	return a, nil
}

func write(_ *array.Exec, a *packed) (*wire.Parts, error) {
	m := wire.Message{}.Count(1, a.bits)
	if a.offset != 0 {
		m = m.Count(2, a.offset)
	}
	blocks, err := a.blocks.All()
	if err != nil {
		return nil, err
	}
	parts := &wire.Parts{Metadata: m, Buffers: []wire.Buffer{{Bytes: blocks, Align: a.DType().Width()}}}
	a.patches.Write(parts, 3)
	parts.Children = append(parts.Children, wire.Child{Array: a.valid})
	return parts, nil
}

func (*packed) Encoding() array.Encoding { return encoding }

func (a *packed) Children() []array.Child {
	return append(a.patches.Children(), array.Child{Name: "validity", Array: a.valid})
}

// Ceiling implements [deliver.Bounded].
func (a *packed) Ceiling() (uint64, bool) {
	return 1<<a.bits - 1, a.patches == nil && a.bits < 8*a.DType().Width()
}

func (a *packed) Match(x *array.Exec, rows array.Rows, p *array.Predicate) (array.Bitmap, bool, error) {
	ceiling, ok := a.Ceiling()
	if !ok {
		return array.Bitmap{}, false, nil
	}
	return deliver.MatchWithin(x, a, rows, p, scalar.Int256{}, scalar.Int256{ceiling})
}
