package kernel

import (
	"math/bits"
	"slices"
)

// Sorted reports whether v never decreases.
func Sorted[T Integer](v []T) bool {
	return slices.IsSorted(v[sortedVector(v):])
}

// BitWidths adds one to hist[bits.Len(v-base)] for each v in src, wrapping at width
// 1, 2, 4 or 8.
func BitWidths(hist *[65]int, src []byte, width int, base uint64) {
	switch width {
	case 1:
		bitWidths(hist, src, uint8(base))
	case 2:
		bitWidths(hist, Cast[uint16](src), uint16(base))
	case 4:
		bitWidths(hist, Cast[uint32](src), uint32(base))
	case 8:
		bitWidths(hist, Cast[uint64](src), base)
	default:
		panic(badWidth(width))
	}
}

func bitWidths[T Unsigned](hist *[65]int, v []T, base T) {
	// Neighbours tend to have the same width. Separate tables keep each increment
	// from waiting for the one before.
	var a, b, c [65]int
	for ; len(v) >= 4; v = v[4:] {
		a[bits.Len64(uint64(v[0]-base))]++
		b[bits.Len64(uint64(v[1]-base))]++
		c[bits.Len64(uint64(v[2]-base))]++
		hist[bits.Len64(uint64(v[3]-base))]++
	}
	for _, x := range v {
		hist[bits.Len64(uint64(x-base))]++
	}
	for i := range 8*sizeOf[T]() + 1 {
		hist[i] += a[i] + b[i] + c[i]
	}
}
