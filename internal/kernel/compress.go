package kernel

import (
	"encoding/binary"
	"math/bits"
)

// Compress copies to dst the elements of src whose bit is set in mask, and returns
// how many there are. Elements have any width. dst needs room only for those that
// are chosen; what it has beyond that may be overwritten. It may start where src does.
func Compress(dst, src []byte, width int, mask []byte) int {
	if width < 1 {
		panic(badWidth(width))
	}
	mask = first(mask, bitmapBytes(len(src)/width))
	read, written := compressVector(dst, src, width, mask)
	dst, src, mask = dst[written*width:], src[read*width:], mask[read/8:]
	switch width {
	case 1:
		return written + compress(dst, src, mask)
	case 2:
		return written + compress(Cast[uint16](dst), Cast[uint16](src), mask)
	case 4:
		return written + compress(Cast[uint32](dst), Cast[uint32](src), mask)
	case 8:
		return written + compress(Cast[uint64](dst), Cast[uint64](src), mask)
	case 16:
		return written + compress(Cast[[16]byte](dst), Cast[[16]byte](src), mask)
	case 32:
		return written + compress(Cast[[32]byte](dst), Cast[[32]byte](src), mask)
	}
	for i, n := 0, len(src)/width; i < n; i += 64 {
		for set := maskWord(mask, i, n); set != 0; set &= set - 1 {
			copy(first(dst, width), src[(i+bits.TrailingZeros64(set))*width:])
			dst = dst[width:]
			written++
		}
	}
	return written
}

func compress[T any](dst, src []T, mask []byte) (written int) {
	for i := 0; i < len(src); i += 64 {
		set := maskWord(mask, i, len(src))
		if set == 1<<64-1 {
			written += copy(first(dst[written:], 64), src[i:])
			continue
		}
		for ; set != 0; set &= set - 1 {
			dst[written] = src[i+bits.TrailingZeros64(set)]
			written++
		}
	}
	return written
}

// maskWord returns the bits of elements i to i+63 out of n; i is a multiple of 8.
func maskWord(mask []byte, i, n int) uint64 {
	if n-i >= 64 {
		return binary.LittleEndian.Uint64(mask[i/8:])
	}
	var last [8]byte
	copy(last[:], mask[i/8:])
	return binary.LittleEndian.Uint64(last[:]) & (1<<(n-i) - 1)
}
