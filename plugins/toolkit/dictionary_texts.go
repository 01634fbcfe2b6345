package toolkit

import (
	"bytes"
	"hash/maphash"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
)

// MaxDictionaryLen is the most entries in a dictionary, so that a code plus one fits 16 bits.
const MaxDictionaryLen = math.MaxUint16

// The hashes are seeded so that no input is slow. Codes do not depend on them.
var (
	seed        = maphash.MakeSeed()
	multipliers = [2]uint64{rand.Uint64() | 1, rand.Uint64() | 1}
)

// TextDictionary is a dictionary of text or binary that grows over several arrays. Codes are in
// order of first appearance, and null is an entry like any other. The zero value is empty.
type TextDictionary struct {
	slots   []uint32 // open addressing; a code plus one
	keys    []key
	data    []byte
	offsets []uint32
	touched byte // keeps the compiler from dropping the loads of prefetch
}

// key is a short value's whole view, or a long one's length, first bytes and hash.
type key [2]uint64

// nullKey has a length of zero and yet content, as no view does.
var nullKey = key{0, 1}

func (k key) isLong() bool { return uint32(k[0]) > 12 }

func (k key) hash() uint64 {
	hi, lo := bits.Mul64(k[0]^multipliers[0], k[1]^multipliers[1])
	return (hi ^ lo) * multipliers[0] >> 32
}

// Len returns the number of entries.
func (d *TextDictionary) Len() int { return len(d.keys) }

// Size returns the bytes in the entries.
func (d *TextDictionary) Size() int { return len(d.data) }

// Encode writes the code of each row of a. If that would take the dictionary past
// maxLen entries or maxBytes, it returns false, and only [TextDictionary.Values] may follow.
func (d *TextDictionary) Encode(codes []uint16, a *array.Bytes, maxLen, maxBytes int) bool {
	return encodeTexts(d, codes, a, min(maxLen, MaxDictionaryLen), maxBytes)
}

// EncodeWide is [TextDictionary.Encode] for a dictionary that may pass [MaxDictionaryLen].
func (d *TextDictionary) EncodeWide(codes []uint32, a *array.Bytes, maxLen, maxBytes int) bool {
	return encodeTexts(d, codes, a, maxLen, maxBytes)
}

func encodeTexts[C uint16 | uint32](d *TextDictionary, codes []C, a *array.Bytes, maxLen, maxBytes int) bool {
	if d.slots == nil {
		d.slots, d.offsets = make([]uint32, 256), []uint32{0}
	}
	before := d.Len()
	var block [64]key
	for start := 0; start < a.Len(); start += len(block) {
		keys := block[:min(len(block), a.Len()-start)]
		fillKeys(keys, a, start)
		d.prefetch(keys)
		for j, k := range keys {
			var value []byte
			if k.isLong() {
				value = a.At(start + j)
			}
			slot := d.find(k, value)
			code := d.slots[slot]
			if code == 0 {
				if k != nullKey {
					value = a.At(start + j)
				}
				if d.Len() >= maxLen || len(value) > maxBytes-len(d.data) {
					d.keys, d.offsets, d.data = d.keys[:before], d.offsets[:before+1], d.data[:d.offsets[before]]
					return false
				}
				d.add(slot, k, value)
				code = uint32(d.Len())
			}
			codes[start+j] = C(code - 1)
		}
	}
	return true
}

// fillKeys computes the keys of the rows from start on.
func fillKeys(keys []key, a *array.Bytes, start int) {
	valid := a.Validity()
	for j, k := range kernel.Cast[key](a.Views())[start:][:len(keys)] {
		if !valid.IsValid(start + j) {
			k = nullKey
		} else if k.isLong() {
			k[1] = maphash.Bytes(seed, a.At(start+j))
		}
		keys[j] = k
	}
}

// prefetch touches what looking up the keys will need. In a loop this short the cache misses overlap.
func (d *TextDictionary) prefetch(keys []key) {
	const cachedBytes = 128 << 10
	if len(d.data)+16*len(d.keys) < cachedBytes || len(d.data) == 0 {
		return
	}
	mask, last := uint64(len(d.slots)-1), uint32(len(d.data)-1)
	for _, k := range keys {
		code := max(d.slots[k.hash()&mask], 1) - 1
		d.touched += byte(d.keys[code][0]) + d.data[min(d.offsets[code], last)] + d.data[min(d.offsets[code+1], last)]
	}
}

// find returns the slot of a key, or the free one where it belongs. Value is nil unless the key is long.
func (d *TextDictionary) find(k key, value []byte) uint64 {
	mask := uint64(len(d.slots) - 1)
	slot := k.hash() & mask
	for ; d.slots[slot] != 0; slot = (slot + 1) & mask {
		if code := d.slots[slot] - 1; d.keys[code] == k && (value == nil || bytes.Equal(value, d.data[d.offsets[code]:d.offsets[code+1]])) {
			break
		}
	}
	return slot
}

func (d *TextDictionary) add(slot uint64, k key, value []byte) {
	if len(value) > cap(d.data)-len(d.data) {
		// Append alone would grow by a quarter, and so copy everything four times over.
		d.data = slices.Grow(d.data, len(d.data)+len(value))
	}
	d.keys, d.data = append(d.keys, k), append(d.data, value...)
	d.offsets, d.slots[slot] = append(d.offsets, uint32(len(d.data))), uint32(d.Len())
	// A sparse table keeps probes, and so mispredicted branches, rare.
	const sparseness = 4
	if d.Len()*sparseness <= len(d.slots) {
		return
	}
	d.slots = make([]uint32, 4*len(d.slots))
	mask := uint64(len(d.slots) - 1)
	for code, k := range d.keys {
		for slot = k.hash() & mask; d.slots[slot] != 0; {
			slot = (slot + 1) & mask
		}
		d.slots[slot] = uint32(code + 1)
	}
}

// Values returns the entries as an array of dt.
func (d *TextDictionary) Values(x *array.Exec, dt dtype.DType) (*array.Bytes, error) {
	valid := make([]bool, d.Len())
	for code, k := range d.keys {
		valid[code] = k != nullKey
	}
	return array.NewBytes(x, dt, d.data, d.offsets, array.ValidWhere(array.PackBools(valid)))
}
