package kernel

// InRange sets bit i of dst to lo <= v[i] <= hi. lo must not exceed hi.
func InRange[T Integer](dst []byte, v []T, lo, hi T) {
	dst = first(dst, bitmapBytes(len(v)))
	// With wrapping, two comparisons of either sign become one without a sign.
	src, base, span := Bytes(v), uint64(lo), uint64(hi-lo)
	done := inSpanVector(dst, src, sizeOf[T](), base, span)
	dst, src = dst[done/8:], Bytes(v[done:])
	switch sizeOf[T]() {
	case 1:
		inSpan(dst, src, uint8(base), uint8(span))
	case 2:
		inSpan(dst, Cast[uint16](src), uint16(base), uint16(span))
	case 4:
		inSpan(dst, Cast[uint32](src), uint32(base), uint32(span))
	case 8:
		inSpan(dst, Cast[uint64](src), base, span)
	}
}

func inSpan[T Unsigned](dst []byte, v []T, base, span T) {
	for ; len(v) >= 8; v, dst = v[8:], dst[1:] {
		dst[0] = bit(v[0]-base <= span) | bit(v[1]-base <= span)<<1 |
			bit(v[2]-base <= span)<<2 | bit(v[3]-base <= span)<<3 |
			bit(v[4]-base <= span)<<4 | bit(v[5]-base <= span)<<5 |
			bit(v[6]-base <= span)<<6 | bit(v[7]-base <= span)<<7
	}
	clear(dst)
	for i, x := range v {
		dst[0] |= bit(x-base <= span) << i
	}
}

// InRangeFloat sets bit i of dst to lo <= v[i] <= hi as IEEE 754 compares: NaN is in
// no range, and the two zeros are equal.
func InRangeFloat[T Float](dst []byte, v []T, lo, hi T) {
	dst = first(dst, bitmapBytes(len(v)))
	for i := inRangeFloatVector(dst, v, lo, hi); i < len(v); i += 8 {
		var set byte
		for j, x := range v[i:min(i+8, len(v))] {
			set |= (bit(lo <= x) & bit(x <= hi)) << (j & 7)
		}
		dst[i/8] = set
	}
}
