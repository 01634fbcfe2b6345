package kernel

import "crypto/subtle"

// Gather sets dst[i] = values[codes[i]] for elements of any width and unsigned codes
// of width 1, 2, 4 or 8. It returns false, with dst partly written, if a code is out
// of range. dst must not overlap the inputs.
func Gather(dst, values []byte, width int, codes []byte, codeWidth int) (ok bool) {
	if width < 1 {
		panic(badWidth(width))
	}
	dst = first(dst, count(codes, codeWidth)*width)
	done := gatherVector(dst, values, width, codes, codeWidth)
	dst, codes = dst[done*width:], codes[done*codeWidth:]
	switch codeWidth {
	case 1:
		return gatherBy(dst, values, width, codes)
	case 2:
		return gatherBy(dst, values, width, Cast[uint16](codes))
	case 4:
		return gatherBy(dst, values, width, Cast[uint32](codes))
	default:
		return gatherBy(dst, values, width, Cast[uint64](codes))
	}
}

// GatherXor is [Gather] followed by an exclusive or with rest, which has as many elements as dst.
func GatherXor(dst, values []byte, width int, codes []byte, codeWidth int, rest []byte) (ok bool) {
	size := count(codes, codeWidth) * width
	dst, rest = first(dst, size), first(rest, size)
	done := gatherXorVector(dst, values, width, codes, codeWidth, rest)
	dst, rest = dst[done*width:], rest[done*width:]
	ok = Gather(dst, values, width, codes[done*codeWidth:], codeWidth)
	subtle.XORBytes(dst, dst, rest)
	return ok
}

func gatherBy[C Unsigned](dst, values []byte, width int, codes []C) bool {
	switch width {
	case 1:
		return gather(dst, values, codes)
	case 2:
		return gather(Cast[uint16](dst), Cast[uint16](values), codes)
	case 4:
		return gather(Cast[uint32](dst), Cast[uint32](values), codes)
	case 8:
		return gather(Cast[uint64](dst), Cast[uint64](values), codes)
	case 16:
		return gather(Cast[[16]byte](dst), Cast[[16]byte](values), codes)
	case 32:
		return gather(Cast[[32]byte](dst), Cast[[32]byte](values), codes)
	}
	limit := uint64(len(values) / width)
	for i, code := range codes {
		if uint64(code) >= limit {
			return false
		}
		copy(dst[i*width:][:width], values[int(code)*width:])
	}
	return true
}

func gather[T any, C Unsigned](dst, values []T, codes []C) bool {
	dst = dst[:len(codes)]
	for i, code := range codes {
		if uint64(code) >= uint64(len(values)) {
			return false
		}
		dst[i] = values[code]
	}
	return true
}

// GatherBits sets bit i of dst to table[codes[i]] != 0, for unsigned codes of width
// 1, 2, 4 or 8. It returns false, with dst partly written, if a code is out of range.
func GatherBits(dst, table, codes []byte, codeWidth int) (ok bool) {
	n := count(codes, codeWidth)
	dst = first(dst, bitmapBytes(n))
	var buffer [2048]byte
	for i := 0; i < n; i += len(buffer) {
		verdicts := buffer[:min(len(buffer), n-i)]
		if !Gather(verdicts, table, 1, codes[i*codeWidth:][:len(verdicts)*codeWidth], codeWidth) {
			return false
		}
		InRange(dst[i/8:], verdicts, 1, 0xff)
	}
	return true
}
