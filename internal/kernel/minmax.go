package kernel

import (
	"math"
	"math/bits"
)

// MinMax returns the least and the greatest of v, which must not be empty.
func MinMax[T Integer](v []T) (lo, hi T) {
	lo, hi, done := minMaxVector(v, v[0])
	for _, x := range v[done:] {
		lo, hi = min(lo, x), max(hi, x)
	}
	return lo, hi
}

// MinMaxValid is [MinMax] over the elements whose bit is set in valid, or over all
// of them if valid is nil. found is false if there are none.
func MinMaxValid[T Integer](v []T, valid []byte) (lo, hi T, found bool) {
	start := firstValid(valid, len(v))
	if start == len(v) {
		return 0, 0, false
	}
	if valid == nil {
		lo, hi = MinMax(v)
		return lo, hi, true
	}
	lo, hi, done := minMaxValidVector(v, valid, v[start])
	for i := done; i < len(v); i += 8 {
		for set := validByte(valid, i, len(v)); set != 0; set &= set - 1 {
			x := v[i+bits.TrailingZeros8(set)]
			lo, hi = min(lo, x), max(hi, x)
		}
	}
	return lo, hi, true
}

// MaxEnd returns the greatest offsets[i] + sizes[i], or zero if there is none.
func MaxEnd(offsets, sizes []uint32) uint64 {
	sizes = first(sizes, len(offsets))
	end, done := maxEndVector(offsets, sizes)
	for i := done; i < len(offsets); i++ {
		end = max(end, uint64(offsets[i])+uint64(sizes[i]))
	}
	return end
}

// validByte returns the bits of elements i to i+7 out of n; i is a multiple of 8.
func validByte(valid []byte, i, n int) byte {
	set := byte(0xff)
	if valid != nil {
		set = valid[i/8]
	}
	if n-i < 8 {
		set &= 1<<(n-i) - 1
	}
	return set
}

// firstValid returns the position of the first valid element out of n, or n.
func firstValid(valid []byte, n int) int {
	if valid == nil {
		return 0
	}
	for i, set := range first(valid, bitmapBytes(n)) {
		if set != 0 {
			return min(8*i+bits.TrailingZeros8(set), n)
		}
	}
	return n
}

// MinMaxWide is [MinMaxValid] for signed integers of width 16 or 32. The results are
// sign-extended to 256 bits, lowest word first.
func MinMaxWide(src []byte, width int, valid []byte) (lo, hi [4]uint64, found bool) {
	if width != 16 && width != 32 {
		panic(badWidth(width))
	}
	n := len(src) / width
	start := firstValid(valid, n)
	if start == n {
		return lo, hi, false
	}
	lo = loadWide(src[start*width:], width)
	hi = lo
	// Nearly all decimals fit 64 bits. Working in pieces keeps the few that do not
	// from sending everything down the slow path.
	const piece = 2048
	for i := 0; i < n; i += piece {
		part, partValid := src[i*width:min(i+piece, n)*width], valid
		if valid != nil {
			partValid = valid[i/8:]
		}
		small, large, fits := minMaxLowWords(part, width, partValid)
		switch {
		case !fits:
			lo, hi = minMaxAllWords(part, width, partValid, lo, hi)
		case small <= large:
			lo, hi = minWide(lo, extend64(small)), maxWide(hi, extend64(large))
		}
	}
	return lo, hi, true
}

// minMaxLowWords reports whether all valid values fit 64 bits, and if so their
// range. lo > hi when none is valid.
func minMaxLowWords(src []byte, width int, valid []byte) (lo, hi int64, fits bool) {
	lo, hi, excess, done := minMaxLowWordsVector(src, width, valid)
	words, stride, n := Cast[int64](src), width/8, len(src)/width
	for i := done; i < n; i += 8 {
		for set := validByte(valid, i, n); set != 0; set &= set - 1 {
			at := (i + bits.TrailingZeros8(set)) * stride
			x := words[at]
			lo, hi = min(lo, x), max(hi, x)
			excess |= words[at+1] ^ x>>63
			if stride == 4 {
				excess |= (words[at+2] ^ x>>63) | (words[at+3] ^ x>>63)
			}
		}
	}
	return lo, hi, excess == 0
}

func minMaxAllWords(src []byte, width int, valid []byte, lo, hi [4]uint64) (_, _ [4]uint64) {
	n := len(src) / width
	for i := 0; i < n; i += 8 {
		for set := validByte(valid, i, n); set != 0; set &= set - 1 {
			x := loadWide(src[(i+bits.TrailingZeros8(set))*width:], width)
			if lessWide(&x, &lo) {
				lo = x
			} else if lessWide(&hi, &x) {
				hi = x
			}
		}
	}
	return lo, hi
}

func loadWide(src []byte, width int) [4]uint64 {
	words := Cast[uint64](src)
	if width == 32 {
		return [4]uint64(words)
	}
	sign := extension(int64(words[1]))
	return [4]uint64{words[0], words[1], sign, sign}
}

func extend64(v int64) [4]uint64 {
	sign := extension(v)
	return [4]uint64{uint64(v), sign, sign, sign}
}

func lessWide(a, b *[4]uint64) bool {
	_, borrow := bits.Sub64(a[0], b[0], 0)
	_, borrow = bits.Sub64(a[1], b[1], borrow)
	_, borrow = bits.Sub64(a[2], b[2], borrow)
	_, borrow = bits.Sub64(a[3]^1<<63, b[3]^1<<63, borrow)
	return borrow != 0
}

func minWide(a, b [4]uint64) [4]uint64 {
	if lessWide(&b, &a) {
		return b
	}
	return a
}

func maxWide(a, b [4]uint64) [4]uint64 {
	if lessWide(&a, &b) {
		return b
	}
	return a
}

// MinMaxFloat returns the least and the greatest of v, with -0 below +0, and the
// number of NaNs, which it skips. lo and hi mean nothing if nans == len(v).
func MinMaxFloat[T Float](v []T) (lo, hi T, nans int) {
	if sizeOf[T]() == 4 {
		const infinity = 0x7f8 << 20
		l, h, nans := minMaxFloatBits(Cast[int32](Bytes(v)), infinity)
		return T(math.Float32frombits(uint32(l))), T(math.Float32frombits(uint32(h))), nans
	}
	const infinity = 0x7ff << 52
	l, h, nans := minMaxFloatBits(Cast[int64](Bytes(v)), infinity)
	return T(math.Float64frombits(uint64(l))), T(math.Float64frombits(uint64(h))), nans
}

func minMaxFloatBits[T int32 | int64](v []T, infinity T) (lo, hi T, nans int) {
	lo, hi, nans, done := minMaxFloatVector(v, infinity, orderKey(infinity|signBit[T]()))
	magnitude := ^signBit[T]()
	for _, x := range v[done:] {
		if x&magnitude > infinity {
			nans++
			continue
		}
		key := x ^ T(int64(x)>>63)&magnitude // orderKey, without its generic calls
		lo, hi = min(lo, key), max(hi, key)
	}
	return orderKey(lo), orderKey(hi), nans
}

func signBit[T Signed]() T { return T(-1) << (8*sizeOf[T]() - 1) }

// orderKey maps the bits of a float to an integer that sorts as the float does, and back.
func orderKey[T Signed](x T) T { return x ^ (x >> (8*sizeOf[T]() - 1) &^ signBit[T]()) }
