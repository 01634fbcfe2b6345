//go:build !purego

package kernel

import (
	"math"
	"unicode/utf8"

	"golang.org/x/sys/cpu"

	"github.com/vortex/vortex/internal/kernel/tier"
)

// These choose the assembly for the current tier. Their callers have checked all sizes.

func plain() bool     { return tier.Current == tier.Plain }
func hasAVX512() bool { return tier.Current == tier.AVX512 }

// stride is the most bytes that AVX2 loops take at a time. Less is not worth a call.
const stride = 128

func fillVector(dst, value []byte) int {
	if plain() || len(dst) < stride || 32%len(value) != 0 {
		return 0
	}
	for n := copy(dst, value); n < 32; n *= 2 {
		copy(dst[n:], dst[:n])
	}
	return progressionAVX2(dst, 8, 0)
}

func rampVector(dst []byte, width int, base, step uint64) int {
	if plain() || len(dst) < stride {
		return 0
	}
	rampPlain(dst[:32], width, base, step)
	return progressionAVX2(dst, width, step*uint64(32/width))
}

func addVector(dst, src []byte, width int, base uint64) int {
	if plain() {
		return 0
	}
	return addAVX2(dst, src, width, base)
}

func zigZagDecodeVector(dst, src []byte, width int) int {
	if plain() {
		return 0
	}
	return zigZagDecodeAVX2(dst, src, width)
}

func zigZagEncodeVector(dst, src []byte, width int) int {
	if plain() {
		return 0
	}
	return zigZagEncodeAVX2(dst, src, width)
}

func floatBits[T Float](v T) uint64 {
	if sizeOf[T]() == 4 {
		return uint64(math.Float32bits(float32(v)))
	}
	return math.Float64bits(float64(v))
}

func alpDecode32Vector(dst []float32, src []int32, f, e float32) int {
	if plain() {
		return 0
	}
	return alpDecode32AVX2(dst, src, floatBits(f), floatBits(e))
}

func alpDecode64Vector(dst []float64, src []int64, f, e float64) int {
	switch {
	case plain():
		return 0
	case hasAVX512():
		return alpDecode64AVX512(dst, src, floatBits(f), floatBits(e))
	}
	return alpDecode64AVX2(dst, src, floatBits(f), floatBits(e))
}

func widenVector(dst []byte, dstWidth int, src []byte, srcWidth int, signed bool) int {
	if plain() {
		return 0
	}
	return widenAVX2(dst, dstWidth, src, srcWidth, signed)
}

func narrowVector(dst []byte, dstWidth int, src []byte, srcWidth int) int {
	if plain() {
		return 0
	}
	return narrowAVX2(dst, dstWidth, src, srcWidth)
}

// movable reports whether the routines that copy whole elements know this width.
func movable(width int) bool { return !plain() && width <= 32 && width&(width-1) == 0 }

func gatherVector(dst, values []byte, width int, codes []byte, codeWidth int) int {
	if !movable(width) || len(values) < width {
		return 0
	}
	const registerBytes = 256
	if len(values) <= registerBytes && codeWidth <= 2 && len(codes) >= stride {
		var table [registerBytes]byte
		copy(table[:], values)
		switch {
		case hasAVX512() && width <= 8:
			return gatherPermuteAVX512(dst, &table, len(values)/width, width, codes, codeWidth)
		case width == 1:
			return gatherShuffleAVX2(dst, &table, len(values), codes, codeWidth)
		case (width == 4 || width == 8) && len(values) <= 8*width:
			return gatherFewAVX2(dst, &table, len(values)/width, width, codes, codeWidth)
		}
	}
	return gatherAVX2(dst, values, width, codes, codeWidth)
}

func gatherXorVector(dst, values []byte, width int, codes []byte, codeWidth int, rest []byte) int {
	if plain() || width != 4 && width != 8 || len(values) < width || len(values) > 8*width || codeWidth > 2 {
		return 0
	}
	var table [256]byte
	copy(table[:], values)
	return gatherFewXorAVX2(dst, &table, len(values)/width, width, codes, codeWidth, rest)
}

func compressVector(dst, src []byte, width int, mask []byte) (read, written int) {
	switch {
	case !movable(width) || len(dst) < 64*width:
		return 0, 0
	case hasAVX512():
		read, written = compressAVX512(dst, src, width, mask)
	default:
		read, written = compressAVX2(dst, src, width, mask)
	}
	return read, written / width
}

func expandRunsVector(dst, values []byte, width int, ends []uint32) int {
	if !movable(width) {
		return 0
	}
	return expandRunsAVX2(dst, values, width, ends)
}

func inSpanVector(dst, src []byte, width int, base, span uint64) int {
	switch {
	case plain():
		return 0
	case hasAVX512():
		return inSpanAVX512(dst, src, width, base, span)
	}
	return inSpanAVX2(dst, src, width, base, span)
}

func inRangeFloatVector[T Float](dst []byte, v []T, lo, hi T) int {
	switch {
	case plain():
		return 0
	case hasAVX512():
		return inRangeFloatAVX512(dst, Bytes(v), sizeOf[T](), floatBits(lo), floatBits(hi))
	}
	return inRangeFloatAVX2(dst, Bytes(v), sizeOf[T](), floatBits(lo), floatBits(hi))
}

func countChangesVector(src []byte, width int) (changes, done int) {
	if plain() {
		return 0, 0
	}
	repeated, done := countRepeatsAVX2(src, width)
	return (done - repeated) / width, done
}

func sortedVector[T Integer](v []T) int {
	if plain() {
		return 0
	}
	flip := uint64(bit(!isSigned[T]())) << (8*sizeOf[T]() - 1)
	return sortedAVX2(Bytes(v), sizeOf[T](), flip) / sizeOf[T]()
}

func viewsVector(dst, data []byte, offsets []uint32, buffer uint32) int {
	if plain() || len(data) < viewSize {
		return 0
	}
	return viewsAVX2(dst, data, offsets, uint64(buffer), uint64(min(len(data)-viewSize, math.MaxUint32)))
}

// countable shortens b to as many elements as a routine's 32-bit counters can take.
func countable(b []byte, width int) []byte { return b[:min(len(b), math.MaxUint32*width)] }

func prefixSumVector(dst []uint32, lengths []byte, width int) (total uint64, done int) {
	if plain() || width == 8 {
		return 0, 0
	}
	return prefixSumAVX2(dst, countable(lengths, width), width)
}

func asciiVector(b []byte) int {
	if plain() || len(b) < stride {
		return 0
	}
	return asciiAVX2(b)
}

func utf8Vector(b []byte) int {
	if plain() || len(b) < 64 {
		return 0
	}
	done := utf8AVX2(b)
	// The last character may be incomplete, so it is left to the twin.
	for i := done - 1; i >= max(done-utf8.UTFMax, 0); i-- {
		if utf8.RuneStart(b[i]) {
			return i
		}
	}
	return done
}

func minMaxVector[T Integer](v []T, seed T) (lo, hi T, done int) {
	var l, h uint64
	switch src := Bytes(v); {
	case plain() || len(src) < stride:
		return seed, seed, 0
	case hasAVX512() && len(src) >= 8*stride:
		l, h, done = minMaxAVX512(src, sizeOf[T](), isSigned[T](), uint64(seed))
	default:
		l, h, done = minMaxAVX2(src, sizeOf[T](), isSigned[T](), uint64(seed))
	}
	return T(l), T(h), done
}

// maxEndVector leaves everything to its twin if a sum may have passed 32 bits.
func maxEndVector(offsets, sizes []uint32) (end uint64, done int) {
	if plain() {
		return 0, 0
	}
	end, done = maxEndAVX2(offsets, sizes)
	end &= math.MaxUint32
	if end == math.MaxUint32 {
		return 0, 0
	}
	return end, done
}

func minMaxValidVector[T Integer](v []T, valid []byte, seed T) (lo, hi T, done int) {
	var l, h uint64
	switch src := Bytes(v); {
	case plain() || len(src) < stride:
		return seed, seed, 0
	case hasAVX512():
		l, h, done = minMaxValidAVX512(src, valid, sizeOf[T](), isSigned[T](), uint64(seed))
	default:
		l, h, done = minMaxValidAVX2(src, valid, sizeOf[T](), isSigned[T](), uint64(seed))
	}
	return T(l), T(h), done
}

func minMaxLowWordsVector(src []byte, width int, valid []byte) (lo, hi, excess int64, done int) {
	switch {
	case plain():
		return math.MaxInt64, math.MinInt64, 0, 0
	case hasAVX512():
		return minMaxLowWordsAVX512(src, valid, width, valid != nil)
	}
	return minMaxLowWordsAVX2(src, valid, width, valid != nil)
}

// minMaxFloatVector takes the bits of floats, and returns order keys. lo and hi are
// those of the empty range.
func minMaxFloatVector[T int32 | int64](v []T, lo, hi T) (_, _ T, nans, done int) {
	var l, h uint64
	var numbers int
	switch {
	case plain():
		return lo, hi, 0, 0
	case hasAVX512():
		l, h, numbers, done = minMaxFloatAVX512(Bytes(v), sizeOf[T]())
	default:
		l, h, numbers, done = minMaxFloatAVX2(countable(Bytes(v), sizeOf[T]()), sizeOf[T]())
	}
	return orderKey(T(l)), orderKey(T(h)), done - numbers, done
}

// crc32Vector fills a gap in hash/crc32, which has loops for 16 and 64 bytes at a time but none for 32.
func crc32Vector(sum uint32, data []byte) (_ uint32, done int) {
	if tier.Current != tier.AVX2 || !cpu.X86.HasVPCLMULQDQ || len(data) < 4*stride {
		return sum, 0
	}
	// A checksum is the complement of the state.
	state, done := crc32AVX2(uint64(^sum), data)
	return ^uint32(state), done
}

func cleanViewsVector(dst, src [][2]uint64, long []byte) (highBits uint64, done int) {
	if plain() {
		return 0, 0
	}
	highBits, done = cleanViewsAVX2(Bytes(dst), Bytes(src), long)
	return highBits, done / viewSize
}

func viewLengthsVector(views [][2]uint64) (all, long uint64, done int) {
	if plain() {
		return 0, 0, 0
	}
	all, long, done = viewLengthsAVX2(Bytes(views))
	return all, long, done / viewSize
}

func viewsOutsideVector(marks []byte, views [][2]uint64, ends *[2][2]uint64, above, below uint64) int {
	if plain() {
		return 0
	}
	return viewsOutsideAVX2(marks, Bytes(views), ends, above^1<<63, below^1<<63) / viewSize
}

func extractBitsVector(dst, src, mask []uint64) int {
	if plain() {
		return 0
	}
	extractBitsAVX2(dst, src, mask)
	return len(dst)
}

func sumHalvesVector(words []uint64) (low, high, signs uint64, done int) {
	if plain() {
		return 0, 0, 0, 0
	}
	return sumHalvesAVX2(words)
}

func probeVector(codes []uint32, keys, known [][2]uint64, slots []uint32, s Seeds) (found uint64, ok bool) {
	if plain() || len(keys) == 0 {
		return 0, false
	}
	return probeAVX2(codes, keys, known, slots, s.First, s.Second), true
}

func onesCountVector(words []uint64) (count, done int) {
	if plain() || 8*len(words) < stride {
		return 0, 0
	}
	return onesCountAVX2(words)
}
