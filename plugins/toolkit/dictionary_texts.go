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
	short   int  // the entries that a view holds whole
	touched byte // keeps the compiler from dropping the loads of prefetch
}

// key is a short value's whole view, or a long one's length, first bytes and hash.
type key [2]uint64

// nullKey has a length of zero and yet content, as no view does.
var nullKey = key{0, 1}

const inlineLen = 12

func (k *key) isLong() bool { return uint32(k[0]) > inlineLen }

func (k *key) hash() uint64 {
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
	var block [blockRows]key
	var rest [blockRows]uint8
	for start := 0; start < a.Len(); start += blockRows {
		rows := encodeKnown(d, codes[start:min(start+blockRows, a.Len())], a, start, &rest)
		keys := block[:len(rows)]
		fillKeys(keys, a, start, rows)
		d.prefetch(keys)
		for j, k := range keys {
			row := start + int(rows[j])
			var value []byte
			if k.isLong() {
				value = a.At(row)
			}
			slot := d.find(k, value)
			code := d.slots[slot]
			if code == 0 {
				if k != nullKey {
					value = a.At(row)
				}
				if d.Len() >= maxLen || len(value) > maxBytes-len(d.data) {
					d.keys, d.offsets, d.data = d.keys[:before], d.offsets[:before+1], d.data[:d.offsets[before]]
					return false
				}
				d.add(slot, k, value)
				code = uint32(d.Len())
			}
			codes[row] = C(code - 1)
		}
	}
	return true
}

const blockRows = 64

// encodeKnown gives their codes to the rows from start on whose values are short and in their first slot,
// without a branch that depends on them. It returns the other rows, counted from start.
func encodeKnown[C uint16 | uint32](d *TextDictionary, codes []C, a *array.Bytes, start int, rest *[blockRows]uint8) []uint8 {
	valid, slots, keys, count := a.Validity(), d.slots, d.keys, 0
	if d.short == 0 || !d.isCached() {
		for i := range codes {
			rest[i] = uint8(i)
		}
		return rest[:len(codes)]
	}
	mask, allValid := uint64(len(slots)-1), valid.AllValid()
	views := kernel.Cast[key](a.Views())[start:][:len(codes)]
	for i := range views {
		k := &views[i]
		if !allValid && !valid.IsValid(start+i) {
			k = &nullKey
		}
		code := max(slots[k.hash()&mask], 1) - 1
		long := (inlineLen - uint64(uint32(k[0]))) >> 63
		differs := (keys[code][0] ^ k[0]) | (keys[code][1] ^ k[1]) | long
		codes[i], rest[count%blockRows] = C(code), uint8(i)
		count += int((differs | -differs) >> 63)
	}
	return rest[:count]
}

// fillKeys computes the keys of some rows after start.
func fillKeys(keys []key, a *array.Bytes, start int, rows []uint8) {
	valid, views := a.Validity(), kernel.Cast[key](a.Views())
	allValid := valid.AllValid()
	for j, offset := range rows {
		row := start + int(offset)
		switch view := &views[row]; {
		case !allValid && !valid.IsValid(row):
			keys[j] = nullKey
		case view.isLong():
			keys[j][0], keys[j][1] = view[0], maphash.Bytes(seed, a.At(row))
		default:
			keys[j] = *view
		}
	}
}

// isCached reports whether the dictionary is small enough to stay in the processor's cache.
func (d *TextDictionary) isCached() bool { return len(d.data)+16*len(d.keys) < 128<<10 }

// prefetch touches what looking up the keys will need. In a loop this short the cache misses overlap.
func (d *TextDictionary) prefetch(keys []key) {
	if d.isCached() || len(d.data) == 0 {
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
	if !k.isLong() {
		d.short++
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
