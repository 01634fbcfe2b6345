package kernel

// Widen sign- or zero-extends each integer of src into dst. Widths are 1, 2, 4, 8,
// 16 or 32, and dstWidth is at least srcWidth. The slices must not overlap.
func Widen(dst []byte, dstWidth int, src []byte, srcWidth int, signed bool) {
	checkResize(srcWidth, dstWidth)
	n := len(src) >> log2(srcWidth)
	dst = first(dst, n*dstWidth)
	if dstWidth == srcWidth {
		copy(dst, src)
		return
	}
	done := widenVector(dst, dstWidth, src, srcWidth, signed)
	dst, src = dst[done*dstWidth:], src[done*srcWidth:]
	switch {
	case srcWidth == 16:
		widen128(Cast[[4]int64](dst), Cast[[2]int64](src), signed)
	case srcWidth == 1 && signed:
		widen(dst, dstWidth, Cast[int8](src))
	case srcWidth == 2 && signed:
		widen(dst, dstWidth, Cast[int16](src))
	case srcWidth == 4 && signed:
		widen(dst, dstWidth, Cast[int32](src))
	case srcWidth == 8 && signed:
		widen(dst, dstWidth, Cast[int64](src))
	case srcWidth == 1:
		widen(dst, dstWidth, src)
	case srcWidth == 2:
		widen(dst, dstWidth, Cast[uint16](src))
	case srcWidth == 4:
		widen(dst, dstWidth, Cast[uint32](src))
	case srcWidth == 8:
		widen(dst, dstWidth, Cast[uint64](src))
	}
}

func checkResize(narrow, wide int) {
	if narrow < 1 || narrow > wide || narrow&(narrow-1) != 0 {
		panic(badWidth(narrow))
	}
	if wide > 32 || wide&(wide-1) != 0 {
		panic(badWidth(wide))
	}
}

func widen[S Integer](dst []byte, width int, src []S) {
	switch width {
	case 2:
		convert(Cast[uint16](dst), src)
	case 4:
		convert(Cast[uint32](dst), src)
	case 8:
		convert(Cast[uint64](dst), src)
	case 16:
		out := Cast[[2]uint64](dst)[:len(src)]
		for i, v := range src {
			out[i][0], out[i][1] = uint64(v), extension(v)
		}
	case 32:
		out := Cast[[4]uint64](dst)[:len(src)]
		for i, v := range src {
			high := extension(v)
			out[i][0], out[i][1], out[i][2], out[i][3] = uint64(v), high, high, high
		}
	}
}

// extension returns the word that extends v: all ones if v is negative.
func extension[T Integer](v T) uint64 {
	if isSigned[T]() {
		return uint64(int64(v) >> 63)
	}
	return 0
}

func isSigned[T Integer]() bool { return ^T(0) < 0 }

func widen128(dst [][4]int64, src [][2]int64, signed bool) {
	keep := -int64(bit(signed))
	dst = dst[:len(src)]
	for i := range src {
		low, high := src[i][0], src[i][1]
		sign := high >> 63 & keep
		dst[i][0], dst[i][1], dst[i][2], dst[i][3] = low, high, sign, sign
	}
}

func convert[D, S Integer](dst []D, src []S) {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] = D(v)
	}
}

// Narrow keeps the low dstWidth bytes of each integer of src. Widths are 1, 2, 4, 8,
// 16 or 32, and dstWidth is at most srcWidth. dst may start where src does.
func Narrow(dst []byte, dstWidth int, src []byte, srcWidth int) {
	checkResize(dstWidth, srcWidth)
	n := len(src) >> log2(srcWidth)
	dst = first(dst, n*dstWidth)
	if dstWidth == srcWidth {
		copy(dst, src)
		return
	}
	done := narrowVector(dst, dstWidth, src, srcWidth)
	dst, src = dst[done*dstWidth:], src[done*srcWidth:]
	stride := srcWidth / dstWidth
	switch dstWidth {
	case 1:
		pickEvery(dst, src, stride)
	case 2:
		pickEvery(Cast[uint16](dst), Cast[uint16](src), stride)
	case 4:
		pickEvery(Cast[uint32](dst), Cast[uint32](src), stride)
	case 8:
		pickEvery(Cast[uint64](dst), Cast[uint64](src), stride)
	case 16:
		pickEvery(Cast[[16]byte](dst), Cast[[16]byte](src), stride)
	}
}

func pickEvery[T any](dst, src []T, stride int) {
	for i := range dst {
		dst[i] = src[i*stride]
	}
}
