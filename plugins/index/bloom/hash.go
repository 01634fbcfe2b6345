package bloom

import (
	"encoding/binary"
	"math"

	"github.com/cespare/xxhash/v2"
	"github.com/x448/float16"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
)

// Values that are equal hash alike, whatever their width:
//
//	bool, integer, decimal   mix of the value as a 64-bit integer; a wider one that does not fit mixes its further words in
//	float                    mix of the bits as a float64, with one zero and one NaN
//	text, binary             XXH64 of the bytes, as is a fixed-size list of non-nullable u8
//	struct, list             the hash of each member mixed in, in turn
//	extension type           that of its storage
//	null                     nullHash
const nullHash = 0x6e756c6c

// mix is the output function of SplitMix64.
func mix(word uint64) uint64 {
	word += 0x9e3779b97f4a7c15
	word = (word ^ word>>30) * 0xbf58476d1ce4e5b9
	word = (word ^ word>>27) * 0x94d049bb133111eb
	return word ^ word>>31
}

// hashValues returns a hash for each row of a.
func hashValues(x *array.Exec, a array.Array) ([]uint64, error) {
	a, err := array.Canonicalize(x, a, array.All(a))
	if err != nil {
		return nil, err
	}
	if wrapper, ok := a.(*array.Wrapper); ok {
		return hashValues(x, wrapper.Storage())
	}
	hashes, err := array.Make[uint64](x, a.Len())
	if err != nil {
		return nil, err
	}
	if err := fillHashes(x, hashes, a); err != nil {
		return nil, err
	}
	validity, err := array.DecodeValidity(x, a, array.All(a))
	for row := range validity.Nulls() {
		hashes[row] = nullHash
	}
	return hashes, err
}

func fillHashes(x *array.Exec, hashes []uint64, a array.Array) error {
	switch a := a.(type) {
	case *array.Null:
		for row := range hashes {
			hashes[row] = nullHash
		}
	case *array.Bool:
		for row := range hashes {
			hashes[row] = mix(uint64(a.Bits().Bytes()[row/8] >> (row % 8) & 1))
		}
	case array.Fixed:
		hashNumbers(hashes, a)
	case *array.Bytes:
		for row := range hashes {
			hashes[row] = xxhash.Sum64(a.At(row))
		}
	case *array.Struct:
		return hashStructs(x, hashes, a)
	case *array.FixedSizeList:
		return hashFixedLists(x, hashes, a)
	case *array.List:
		elements, offsets, err := compute.Flatten(x, a)
		if err != nil {
			return err
		}
		return hashRuns(x, hashes, elements, func(row int) int { return int(offsets[row]) })
	default:
		return format.Unsupportedf("hashing values of %s", a.DType())
	}
	return nil
}

func hashNumbers(hashes []uint64, a array.Fixed) {
	dt, data := a.DType(), a.Data()
	width := dt.Width()
	unused := 64 - 8*min(width, 8)
	signed := !dt.IsInteger() || dt.PType().IsSigned()
	for row := range hashes {
		value := data[row*width:][:width]
		word := firstWord(value)
		switch {
		case dt.IsFloat():
			word = floatBits(word, width)
		case signed:
			word = uint64(int64(word<<unused) >> unused)
		}
		hashes[row] = mix(word)
		if width > 8 {
			hashes[row] = withHighWords(hashes[row], value)
		}
	}
}

func firstWord(value []byte) uint64 {
	switch len(value) {
	case 1:
		return uint64(value[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(value))
	case 4:
		return uint64(binary.LittleEndian.Uint32(value))
	}
	return binary.LittleEndian.Uint64(value)
}

// withHighWords mixes in the words of a wide integer after the first, up to those that only extend its sign.
func withHighWords(hash uint64, value []byte) uint64 {
	word := func(i int) int64 { return int64(binary.LittleEndian.Uint64(value[8*i:])) }
	words := len(value) / 8
	for words > 1 && word(words-1) == word(words-2)>>63 {
		words--
	}
	for i := 1; i < words; i++ {
		hash = mix(hash ^ uint64(word(i)))
	}
	return hash
}

func floatBits(word uint64, width int) uint64 {
	value := math.Float64frombits(word)
	switch width {
	case 2:
		value = float64(float16.Frombits(uint16(word)).Float32())
	case 4:
		value = float64(math.Float32frombits(uint32(word)))
	}
	const quietNaN = 0x7ff8 << 48
	switch {
	case math.IsNaN(value):
		return quietNaN
	case value == 0:
		return 0
	}
	return math.Float64bits(value)
}

func hashStructs(x *array.Exec, hashes []uint64, a *array.Struct) error {
	clear(hashes)
	for _, field := range a.Fields() {
		members, err := hashValues(x, field)
		if err != nil {
			return err
		}
		for row, member := range members {
			hashes[row] = mix(hashes[row] ^ member)
		}
	}
	return nil
}

func hashFixedLists(x *array.Exec, hashes []uint64, a *array.FixedSizeList) error {
	size := a.DType().ListSize()
	if !a.DType().Elem().Equal(dtype.U8.DType()) {
		return hashRuns(x, hashes, a.Elements(), func(row int) int { return row * size })
	}
	bytes, err := array.As[array.Fixed](x, a.Elements(), array.All(a.Elements()))
	if err != nil {
		return err
	}
	data := bytes.Data()
	for row := range hashes {
		hashes[row] = xxhash.Sum64(data[row*size:][:size])
	}
	return nil
}

// hashRuns hashes lists that lie end to end among elements, each from its start up to that of the next row.
func hashRuns(x *array.Exec, hashes []uint64, elements array.Array, start func(row int) int) error {
	members, err := hashValues(x, elements)
	if err != nil {
		return err
	}
	for row := range hashes {
		var hash uint64
		for _, member := range members[start(row):start(row+1)] {
			hash = mix(hash ^ member)
		}
		hashes[row] = mix(hash)
	}
	return nil
}
