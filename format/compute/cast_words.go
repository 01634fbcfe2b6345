package compute

import (
	"math"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
)

// castWords does the casts of numbers that machine arithmetic gets exactly right. It returns
// false, with dst partly written, if some value needs more than that or does not fit.
func castWords(x *array.Exec, dst []byte, a array.Fixed, to dtype.DType) (bool, error) {
	from := a.DType()
	if from.IsFloat() {
		return castFloats(dst, float64s(a), a.Validity(), to), nil
	}
	signed := from.Kind() == dtype.KindDecimal || from.PType().IsSigned()
	lo, hi, _ := array.Extremes(a.Data(), from.Width(), signed, a.Validity())
	digits := max(lo.Digits(), hi.Digits())
	const wordDigits, floatDigits, exactPower = 18, 15, 22
	shift := to.Scale() - from.Scale()
	switch {
	case to.IsFloat() && to.Width() > 2 && from.Scale() == 0 && digits <= wordDigits:
	case to.IsFloat() && to.Width() == 8 && digits <= floatDigits && from.Scale() > 0 && from.Scale() <= exactPower:
	case to.Kind() == dtype.KindDecimal && shift > 0 && digits+shift <= min(wordDigits, to.Precision()):
	default:
		return false, nil
	}
	words, err := array.Make[int64](x, a.Len())
	if err != nil {
		return false, err
	}
	defer x.Free(kernel.Bytes(words))
	resize(kernel.Bytes(words), 8, a.Data(), from.Width(), signed)
	switch factor := math.Pow10(max(shift, -shift)); {
	case !to.IsFloat():
		for i := range words {
			words[i] *= int64(factor)
		}
		resize(dst, to.Width(), kernel.Bytes(words), 8, true)
	case to.Width() == 4:
		for i, out := 0, kernel.Cast[float32](dst); i < len(words); i++ {
			out[i] = float32(words[i])
		}
	default:
		for i, out := 0, kernel.Cast[float64](dst); i < len(words); i++ {
			out[i] = float64(words[i]) / factor
		}
	}
	return true, nil
}

func castFloats(dst []byte, values []float64, v array.Validity, to dtype.DType) bool {
	switch {
	case !to.IsFloat() || to.PType() == dtype.F16:
		return false
	case to.PType() == dtype.F64:
		copy(kernel.Cast[float64](dst), values)
		return true
	}
	out := kernel.Cast[float32](dst)
	for i, value := range values {
		if out[i] = float32(value); math.Abs(value) > math.MaxFloat32 && !math.IsInf(value, 0) && v.IsValid(i) {
			return false
		}
	}
	return true
}

func resize(dst []byte, dstWidth int, src []byte, srcWidth int, signed bool) {
	if dstWidth < srcWidth {
		kernel.Narrow(dst, dstWidth, src, srcWidth)
	} else {
		kernel.Widen(dst, dstWidth, src, srcWidth, signed)
	}
}
