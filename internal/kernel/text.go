package kernel

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unicode/utf8"
)

const (
	viewSize  = 16
	maxInline = 12
)

// Views writes len(offsets)-1 Arrow string views to dst, the i-th of
// data[offsets[i]:offsets[i+1]]. A view is a 4-byte length, then either the value
// padded with zeros to 12 bytes, or its first 4 bytes, buffer and its offset.
// offsets must not decrease, and must lie within data.
func Views(dst, data []byte, offsets []uint32, buffer uint32) {
	if len(offsets) < 2 {
		return
	}
	dst, data = first(dst, (len(offsets)-1)*viewSize), data[:len(data):len(data)]
	done := viewsVector(dst, data, offsets, buffer)
	dst, offsets = dst[done*viewSize:], offsets[done:]
	done = viewsPlain(Cast[[2]uint64](dst), data, offsets, buffer)

	// The values that remain start so near the end of data that they are inline.
	dst, offsets = dst[done*viewSize:], offsets[done:]
	clear(dst)
	for i, end := range offsets[1:] {
		view := dst[i*viewSize:][:viewSize]
		binary.LittleEndian.PutUint32(view, uint32(copy(view[4:], data[offsets[i]:end])))
	}
}

// viewsPlain loads 12 bytes for each view, and returns how many views that allowed.
func viewsPlain(views [][2]uint64, data []byte, offsets []uint32, buffer uint32) int {
	start, ends := uint64(offsets[0]), offsets[1:][:len(views)]
	for i := range views {
		if start+maxInline > uint64(len(data)) {
			return i
		}
		head, length := (*[maxInline]byte)(data[start:]), uint64(ends[i])-start
		keep := &inlineMasks[min(length, maxInline+1)]
		prefix, rest := uint64(binary.LittleEndian.Uint32(head[:])), binary.LittleEndian.Uint64(head[4:])
		views[i][0] = length | prefix&keep.prefix<<32
		views[i][1] = rest&keep.rest | (uint64(buffer)|start<<32)&keep.location
		start += length
	}
	return len(views)
}

// inlineMasks says which bits make the view of a value of each length, the last entry
// serving all long ones. A branch on the length would often be mispredicted.
var inlineMasks = func() (masks [maxInline + 2]struct{ prefix, rest, location uint64 }) {
	for n := range maxInline + 1 {
		masks[n].prefix, masks[n].rest = 1<<(8*min(n, 4))-1, 1<<(8*max(n-4, 0))-1
	}
	masks[maxInline+1].prefix, masks[maxInline+1].location = math.MaxUint32, math.MaxUint64
	return masks
}()

// PrefixSum turns unsigned lengths of width 1, 2, 4 or 8 into offsets: dst[0] = 0 and
// dst[i+1] = dst[i] + lengths[i]. The offsets wrap, but total is exact up to
// math.MaxUint64, where it stays, so it tells whether they did.
func PrefixSum(dst []uint32, lengths []byte, width int) (total uint64) {
	dst = first(dst, count(lengths, width)+1)
	dst[0] = 0
	total, done := prefixSumVector(dst[1:], lengths, width)
	dst, lengths = dst[done+1:], lengths[done*width:]
	switch width {
	case 1:
		return prefixSum(dst, lengths, total)
	case 2:
		return prefixSum(dst, Cast[uint16](lengths), total)
	case 4:
		return prefixSum(dst, Cast[uint32](lengths), total)
	default:
		return prefixSum(dst, Cast[uint64](lengths), total)
	}
}

func prefixSum[T Unsigned](dst []uint32, lengths []T, total uint64) uint64 {
	var carry, overflow uint64
	dst = dst[:len(lengths)]
	for i, length := range lengths {
		total, carry = bits.Add64(total, uint64(length), 0)
		overflow |= carry
		dst[i] = uint32(total)
	}
	if overflow != 0 {
		return math.MaxUint64
	}
	return total
}

// IsASCII reports whether every byte of b is below 0x80.
func IsASCII(b []byte) bool {
	const highBits = 0x8080808080808080
	for b = b[asciiVector(b):]; len(b) >= 32; b = b[32:] {
		if w := Cast[uint64](b[:32]); (w[0]|w[1]|w[2]|w[3])&highBits != 0 {
			return false
		}
	}
	var seen byte
	for _, c := range b {
		seen |= c
	}
	return seen < utf8.RuneSelf
}

// ValidUTF8 reports whether b is well-formed UTF-8.
func ValidUTF8(b []byte) bool {
	return utf8.Valid(b[utf8Vector(b):])
}
