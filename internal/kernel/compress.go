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

// CompressBits is [Compress] for n elements of one bit. dst needs a word more than the chosen bits fill.
func CompressBits(dst []uint64, src, mask []byte, n int) {
	var packed [64]uint64
	var pending uint64
	at := 0
	push := func(word, mask uint64) {
		count := bits.OnesCount64(mask)
		pending |= word << (at & 63)
		dst[at>>6] = pending
		if at&63+count >= 64 {
			pending = word >> 1 >> (63 - at&63)
		}
		at += count
	}
	words, masks := Cast[uint64](first(src, n/64*8)), Cast[uint64](first(mask, n/64*8))
	for i := 0; i < len(words); i += len(packed) {
		block := packed[:min(len(packed), len(words)-i)]
		for j := extractBitsVector(block, words[i:], masks[i:]); j < len(block); j++ {
			block[j] = extractBits(words[i+j], masks[i+j])
		}
		for j, word := range block {
			push(word, masks[i+j])
		}
	}
	last := maskWord(mask, n&^63, n)
	push(extractBits(maskWord(src, n&^63, n), last), last)
	dst[at>>6] = pending
}

// extractBits packs the bits of word that mask has, a run of them at a time.
func extractBits(word, mask uint64) (packed uint64) {
	for at := 0; mask != 0; {
		start := bits.TrailingZeros64(mask)
		run := mask &^ (mask + mask&-mask)
		packed |= word & run >> (start - at)
		mask, at = mask^run, at+bits.OnesCount64(run)
	}
	return packed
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

// FillForward gives each element but the first whose bit is clear in valid the value of the one before it.
// The width is a power of two up to 32.
func FillForward(data []byte, width int, valid []byte) {
	switch width {
	case 1:
		fillForward(data, valid)
	case 2:
		fillForward(Cast[uint16](data), valid)
	case 4:
		fillForward(Cast[uint32](data), valid)
	case 8:
		fillForward(Cast[uint64](data), valid)
	case 16:
		fillForward(Cast[[16]byte](data), valid)
	case 32:
		fillForward(Cast[[32]byte](data), valid)
	default:
		panic(badWidth(width))
	}
}

func fillForward[T any](values []T, valid []byte) {
	for i := 0; i < len(values); i += 64 {
		for missing := ^maskWord(valid, i, len(values)) & (1<<min(64, len(values)-i) - 1); missing != 0; missing &= missing - 1 {
			row := i + bits.TrailingZeros64(missing)
			values[row] = values[max(0, row-1)]
		}
	}
}
