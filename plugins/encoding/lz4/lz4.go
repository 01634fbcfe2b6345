// Package lz4 stores text and binary in LZ4 blocks. It suits long values that repeat
// long stretches of themselves or their neighbours, which FSST and OnPair shrink little.
//
// Rust Vortex does not know the ID, so it has an edition of its own, which is off by default.
// Nulls are left out. A block, once inflated, is a run of values, each after its length as a u32.
//
//	vortexgo.lz4
//	  metadata  1, for each block: {1: inflated bytes, 2: values}
//	  buffers   the blocks, in LZ4's block format
//	  child     the validity, if there are nulls
package lz4

import (
	"slices"

	"github.com/pierrec/lz4/v4"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/encoding/internal/blocks"
	"github.com/vortex/vortex/plugins/encoding/internal/text"
	"github.com/vortex/vortex/registry"
)

const (
	name               = "lz4"
	id   format.WireID = "vortexgo.lz4"
)

// Plugin returns the reader, the writer, the scheme "lz4" and the edition family "lz4".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:     name,
		Readers:  []registry.Reader{{ID: id, Read: read}},
		Writers:  []registry.Writer{registry.WriterOf(name, id, write)},
		Schemes:  []registry.Scheme{{Name: name, IDs: []format.WireID{id}, Accepts: dtype.DType.IsBytes, Encode: encode, Estimate: estimate}},
		Editions: []format.Edition{{Name: "lz42026.12.0", Arrays: []format.WireID{id}}},
	}
}

type encoded struct{ blocks.Frames }

func newEncoded(dt dtype.DType, n int) *encoded {
	a := new(encoded)
	a.Base, a.Inflate = array.NewBase(dt, n), func(dst, src []byte) (int, error) { return lz4.UncompressBlock(src, dst) }
	return a
}

func (*encoded) Encoding() array.Encoding { return name }

func (a *encoded) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	return a.DecodeBytes(x, rows)
}

func read(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.RequireDType(n.DType.IsBytes(), "neither text nor binary")
	stored := n.Fields().Messages(1)
	n.Expect(len(stored), 0, 1)
	a := newEncoded(n.DType, n.Len)
	a.Valid = n.Valid(0)
	for i, block := range stored {
		const mostExpansion = 255
		frame := blocks.Frame{Data: n.Ranged(i), Size: block.Count(1)}
		n.Require(frame.Size/mostExpansion <= frame.Data.Len(), "%d bytes cannot expand to %d", frame.Data.Len(), frame.Size)
		a.AddStored(n, block.Count(2))
		a.List = append(a.List, frame)
	}
	return a, nil
}

func write(_ *array.Exec, a *encoded) (*wire.Parts, error) {
	parts := new(wire.Parts)
	return parts, a.AppendTo(parts, 1)
}

// newDeflater cuts blocks as long as LZ4 can look back, since a take inflates a whole one.
func newDeflater() blocks.Deflater {
	var compressor lz4.Compressor
	return blocks.Deflater{MaxValues: 4 << 10, MaxBytes: 64 << 10, Deflate: func(dst, src []byte) ([]byte, error) {
		bound := lz4.CompressBlockBound(len(src))
		dst = slices.Grow(dst, bound)
		n, err := compressor.CompressBlock(src, dst[len(dst):len(dst)+bound])
		return dst[:len(dst)+n], err
	}}
}

func estimate(x *array.Exec, in *registry.Input) (int, error) {
	c, err := text.ColumnOf(x, in)
	if err != nil {
		return 0, err
	}
	return newDeflater().Estimate(x, c)
}

func encode(x *array.Exec, in *registry.Input) (array.Array, error) {
	c, err := text.ColumnOf(x, in)
	if err != nil {
		return nil, err
	}
	a := newEncoded(in.Array.DType(), c.Len())
	return a, newDeflater().Fill(x, &a.Frames, c)
}
