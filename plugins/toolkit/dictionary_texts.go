package toolkit

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
)

// MaxDictionaryLen is the most entries in a dictionary, so that a code plus one fits 16 bits.
const MaxDictionaryLen = math.MaxUint16

// TextDictionary is a dictionary of text or binary that grows over several arrays. Codes are in
// order of first appearance, and null is an entry like any other. The zero value is empty.
type TextDictionary struct {
	slots   []uint32 // open addressing; a code plus one
	keys    []key
	data    []byte
	offsets []uint32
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
	var b block
	for start := 0; start < a.Len(); start += blockRows {
		b.load(a, start)
		for unknown := d.lookUp(&b); unknown != 0; unknown &= unknown - 1 {
			i := bits.TrailingZeros64(unknown)
			k := b.keys[i]
			var value []byte
			if k != nullKey {
				value = a.At(start + i)
			}
			slot := d.find(k, value)
			if d.slots[slot] != 0 {
				b.codes[i] = d.slots[slot] - 1
				continue
			}
			if d.Len() >= maxLen || len(value) > maxBytes-len(d.data) {
				d.keys, d.offsets, d.data = d.keys[:before], d.offsets[:before+1], d.data[:d.offsets[before]]
				return false
			}
			b.codes[i] = uint32(d.Len())
			d.add(slot, k, value)
		}
		to := kernel.Bytes(codes[start:][:b.n])
		kernel.Narrow(to, len(to)/b.n, kernel.Bytes(b.codes[:b.n]), 4)
	}
	return true
}

// lookUp gives their codes to the rows whose values are in their first slot, and returns a bit for each of the others.
// Each step is a short loop with no branch on the values, so that its cache misses overlap.
func (d *TextDictionary) lookUp(b *block) (unknown uint64) {
	all := uint64(1)<<b.n - 1
	if d.Len() == 0 {
		return all
	}
	unknown = all &^ kernel.Probe(b.codes[:], b.keys[:b.n], d.keys, d.slots, seeds)
	var entries [blockRows]uint32
	for rows := b.long &^ unknown; rows != 0; rows &= rows - 1 {
		i := bits.TrailingZeros64(rows) % blockRows
		entries[i] = d.offsets[b.codes[i]]
	}
	for rows := b.long &^ unknown; rows != 0; rows &= rows - 1 {
		i := bits.TrailingZeros64(rows) % blockRows
		if !startsWith(d.data[entries[i]:], b.values[i]) {
			unknown |= 1 << i
		}
	}
	return unknown
}

// find returns the slot of a key, or the free one where it belongs.
func (d *TextDictionary) find(k key, value []byte) uint64 {
	mask := uint64(len(d.slots) - 1)
	slot := seeds.Hash(k) & mask
	for ; d.slots[slot] != 0; slot = (slot + 1) & mask {
		if code := d.slots[slot] - 1; d.keys[code] == k && (!isLong(k) || bytes.Equal(value, d.data[d.offsets[code]:d.offsets[code+1]])) {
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
		for slot = seeds.Hash(k) & mask; d.slots[slot] != 0; {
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
