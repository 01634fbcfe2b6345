package kernel

import (
	"math"
	"math/bits"
)

// Fill repeats value over all of dst.
func Fill(dst, value []byte) {
	if len(dst) == 0 {
		return
	}
	if len(value) == 0 {
		panic(badWidth(0))
	}
	dst = dst[fillVector(dst, value):]
	// The pattern doubles until it would outgrow the first-level cache.
	const maxPattern = 8 << 10
	pattern := copy(dst, value)
	for done := pattern; done < len(dst); {
		done += copy(dst[done:], dst[:pattern])
		if done <= maxPattern {
			pattern = done
		}
	}
}

// Add sets dst[i] = src[i] + base, wrapping at width 1, 2, 4 or 8. dst may be src.
func Add(dst, src []byte, width int, base uint64) {
	dst = first(dst, count(src, width)*width)
	done := addVector(dst, src, width, base)
	dst, src = dst[done:], src[done:]
	switch width {
	case 1:
		add(dst, src, uint8(base))
	case 2:
		add(Cast[uint16](dst), Cast[uint16](src), uint16(base))
	case 4:
		add(Cast[uint32](dst), Cast[uint32](src), uint32(base))
	case 8:
		add(Cast[uint64](dst), Cast[uint64](src), base)
	}
}

func add[T Unsigned](dst, src []T, base T) {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] = v + base
	}
}

// Ramp sets dst[i] = base + i*step, wrapping at width 1, 2, 4 or 8.
func Ramp(dst []byte, width int, base, step uint64) {
	dst = dst[:count(dst, width)*width]
	done := rampVector(dst, width, base, step)
	rampPlain(dst[done:], width, base+uint64(done/width)*step, step)
}

func rampPlain(dst []byte, width int, base, step uint64) {
	switch width {
	case 1:
		ramp(dst, uint8(base), uint8(step))
	case 2:
		ramp(Cast[uint16](dst), uint16(base), uint16(step))
	case 4:
		ramp(Cast[uint32](dst), uint32(base), uint32(step))
	case 8:
		ramp(Cast[uint64](dst), base, step)
	}
}

func ramp[T Unsigned](dst []T, next, step T) {
	for i := range dst {
		dst[i] = next
		next += step
	}
}

// ZigZagDecode maps 0, 1, 2, 3, ... to 0, -1, 1, -2, ... at width 1, 2, 4 or 8. dst may be src.
func ZigZagDecode(dst, src []byte, width int) {
	dst = first(dst, count(src, width)*width)
	done := zigZagDecodeVector(dst, src, width)
	dst, src = dst[done:], src[done:]
	switch width {
	case 1:
		zigZagDecode(dst, src)
	case 2:
		zigZagDecode(Cast[uint16](dst), Cast[uint16](src))
	case 4:
		zigZagDecode(Cast[uint32](dst), Cast[uint32](src))
	case 8:
		zigZagDecode(Cast[uint64](dst), Cast[uint64](src))
	}
}

func zigZagDecode[T Unsigned](dst, src []T) {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] = v>>1 ^ -(v & 1)
	}
}

// ZigZagEncode is the inverse of [ZigZagDecode]. dst may be src.
func ZigZagEncode(dst, src []byte, width int) {
	dst = first(dst, count(src, width)*width)
	done := zigZagEncodeVector(dst, src, width)
	dst, src = dst[done:], src[done:]
	switch width {
	case 1:
		zigZagEncode(Cast[int8](dst), Cast[int8](src))
	case 2:
		zigZagEncode(Cast[int16](dst), Cast[int16](src))
	case 4:
		zigZagEncode(Cast[int32](dst), Cast[int32](src))
	case 8:
		zigZagEncode(Cast[int64](dst), Cast[int64](src))
	}
}

func zigZagEncode[T Signed](dst, src []T) {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] = v<<1 ^ v>>(8*sizeOf[T]()-1)
	}
}

// ALPDecode32 sets dst[i] = (float32(src[i]) * f) * e, rounding after each step.
// dst may overlay src.
func ALPDecode32(dst []float32, src []int32, f, e float32) {
	dst = first(dst, len(src))
	done := alpDecode32Vector(dst, src, f, e)
	alpDecode(dst[done:], src[done:], f, e)
}

// ALPDecode64 sets dst[i] = (float64(src[i]) * f) * e, rounding after each step.
// dst may overlay src.
func ALPDecode64(dst []float64, src []int64, f, e float64) {
	dst = first(dst, len(src))
	done := alpDecode64Vector(dst, src, f, e)
	alpDecode(dst[done:], src[done:], f, e)
}

func alpDecode[F Float, I Signed](dst []F, src []I, f, e F) {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] = F(F(v)*f) * e //nolint:unconvert // The conversion forces the first rounding.
	}
}

// Sum128 returns the exact total of fewer than 2^32 words, in two's complement if they are signed.
func Sum128(words []uint64, signed bool) (lo, hi uint64) {
	low, high, signs, done := sumHalvesVector(words)
	for _, w := range words[done:] {
		low, high, signs = low+w&math.MaxUint32, high+w>>32, signs+w>>63
	}
	lo, carry := bits.Add64(low, high<<32, 0)
	hi = high>>32 + carry
	if signed {
		hi -= signs
	}
	return lo, hi
}
