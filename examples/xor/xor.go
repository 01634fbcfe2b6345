// Package xor is a whole encoding in one file. As in Facebook's Gorilla, each float is
// XORed with the one before it, and only the bits from the lowest set one to the highest are kept.
//
//	example.xor
//	  buffer   the kept bits end to end, lowest first, in u64 words
//	  child 0  u8, the zero bits below those of each row
//	  child 1  u8, the number of bits of each row
//	  child 2  the validity, if there are nulls
package xor

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/registry"
)

const id = "example.xor"

// Plugin returns the reader, the writer, the scheme and the edition.
func Plugin() registry.Plugin {
	ids := []format.WireID{id}
	return registry.Plugin{
		Name:     "xor",
		Readers:  []registry.Reader{{ID: id, Read: read}},
		Writers:  []registry.Writer{registry.WriterOf("xor", id, write)},
		Schemes:  []registry.Scheme{{Name: id, IDs: ids, Accepts: accepts, Encode: encode}},
		Editions: []format.Edition{{Name: "xor2026.12.0", Arrays: ids}},
	}
}

type xor struct {
	array.Base
	words                 []byte
	shifts, widths, valid array.Array
	decoded               array.Lazy[array.Array]
}

func accepts(dt dtype.DType) bool { return dt.IsFloat() && dt.Width() >= 4 }

func read(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(1, 2, 3)
	n.Require(accepts(n.DType), "%s is not f32 or f64", n.DType)
	n.Require(len(n.Buffer(0))%8 == 0, "the buffer is not whole words")
	u8 := dtype.U8.DType()
	return &xor{
		Base: array.NewBase(n.DType, n.Len), words: n.Buffer(0),
		shifts: n.Child(0, u8, n.Len), widths: n.Child(1, u8, n.Len), valid: n.Valid(2),
	}, n.Err()
}

func write(_ *array.Exec, a *xor) (*wire.Parts, error) {
	return &wire.Parts{
		Buffers:  []wire.Buffer{{Bytes: a.words, Align: 8}},
		Children: wire.Children(a.shifts, a.widths, a.valid),
	}, nil
}

func encode(_ *array.Exec, in *registry.Input) (array.Array, error) {
	floats, n := in.Array.(array.Fixed), in.Array.Len()
	narrow, wide := array.Values[uint32](floats), array.Values[uint64](floats) // one is nil
	shifts, widths, words := make([]uint8, n), make([]uint8, n), make([]uint64, n+1)
	var value, last, at uint64
	for i := range n {
		if wide != nil {
			value = wide[i]
		} else {
			value = uint64(narrow[i])
		}
		shift := bits.TrailingZeros64(value^last) % 64
		kept := (value ^ last) >> shift
		shifts[i], widths[i] = uint8(shift), uint8(bits.Len64(kept))
		words[at/64] |= kept << (at % 64)
		words[at/64+1] |= kept >> (64 - at%64)
		last, at = value, at+uint64(widths[i])
	}
	return &xor{
		Base: array.NewBase(floats.DType(), n), words: array.FromSlice(words[:(at+63)/64]).Data(),
		shifts: array.FromSlice(shifts), widths: array.FromSlice(widths), valid: floats.Validity().AsArray(),
	}, nil
}

func (*xor) Encoding() array.Encoding { return "xor" }

// Decode has to start from the first row, so it decodes all of them, once.
func (a *xor) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	return array.DecodeWhole(x, rows, &a.decoded, a.decodeAll)
}

func (a *xor) decodeAll(x *array.Exec) (array.Array, error) {
	all, size := array.All(a), a.DType().Width()
	shifts, err1 := array.As[array.Fixed](x, a.shifts, all)
	widths, err2 := array.As[array.Fixed](x, a.widths, all)
	valid, err3 := array.ValidityFrom(x, a.valid, all)
	data, err4 := x.Alloc(a.Len()+1, size) // with room to store the last value as 8 bytes
	if err := cmp.Or(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	words := slices.Concat(a.words, make([]byte, 16)) // so that a row can always load two
	var value, at uint64
	for i, width := range widths.Data() {
		shift := shifts.Data()[i]
		if int(shift)+int(width) > 8*size || at+uint64(width) > 8*uint64(len(a.words)) {
			return nil, format.Corruptf("the bits of row %d are out of bounds", i)
		}
		low, high := binary.LittleEndian.Uint64(words[at/64*8:]), binary.LittleEndian.Uint64(words[at/64*8+8:])
		value ^= (low>>(at%64) | high<<(64-at%64)) & (1<<width - 1) << shift
		binary.LittleEndian.PutUint64(data[i*size:], value)
		at += uint64(width)
	}
	return array.NewFixed(a.DType(), data[:a.Len()*size], valid)
}
