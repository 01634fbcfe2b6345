package text

import (
	"math/bits"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/support/quirk"
	"github.com/vortex/vortex/registry"
)

// Column is values laid end to end, with nulls empty: value i is Data[Offsets[i]:Offsets[i+1]].
type Column struct {
	Data     []byte
	Offsets  []uint32
	Validity array.Validity

	hasDeltas bool // offsets will be stored as their differences
}

// ColumnOf returns the values of an input of text or binary. Schemes share the result.
func ColumnOf(x *array.Exec, in *registry.Input) (Column, error) {
	type packed struct {
		Column
		err error
	}
	p := registry.Memo(in, func() (p packed) {
		var a *array.Bytes
		if a, p.err = array.As[*array.Bytes](x, in.Array, array.All(in.Array)); p.err == nil {
			p.Validity = a.Validity()
			p.hasDeltas = in.Compact && !quirk.CodecWithNulls.Affects(in.Target.OldestReader())
			p.Data, p.Offsets, p.err = a.Packed(x)
		}
		return p
	})
	return p.Column, p.err
}

// Len returns the number of rows.
func (c Column) Len() int { return len(c.Offsets) - 1 }

// Coded returns the shared part of an array that encodes the column, given the
// boundaries of its rows among the codes.
func (c Column) Coded(x *array.Exec, like array.Array, codeOffsets []uint32) (Coded, error) {
	lengths, err := array.Make[uint32](x, c.Len())
	if err != nil {
		return Coded{}, err
	}
	for i, end := range c.Offsets[1:] {
		lengths[i] = end - c.Offsets[i]
	}
	a := Coded{Base: array.NewBase(like.DType(), c.Len()), NumCodes: int(codeOffsets[c.Len()]), Valid: c.Validity.AsArray()}
	if a.Lengths, err = array.Narrowest(x, array.FromSlice(lengths)); err != nil {
		return a, err
	}
	if a.Lengths.DType().Width() < 4 {
		x.Free(kernel.Bytes(lengths))
	}
	a.Offsets, err = array.Narrowest(x, array.FromSlice(codeOffsets))
	return a, err
}

// OffsetsSize estimates the bytes in a node and in the packed boundaries of the rows
// among so many elements.
func (c Column) OffsetsSize(elements int) int {
	if c.hasDeltas {
		elements /= c.Len()
	}
	return c.packedSize(elements) + len(c.Validity.Bits().Bytes())
}

// CodedSize estimates the bytes in an array that has the given size of table and codes.
func (c Column) CodedSize(codes int) int {
	return codes + c.OffsetsSize(codes) + c.packedSize(len(c.Data)/c.Len())
}

func (c Column) packedSize(greatest int) int {
	return 3*wire.NodeOverhead + (c.Len()+7)/8*bits.Len(uint(greatest))
}
