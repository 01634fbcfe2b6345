package compute

import (
	"fmt"
	"math"
	"math/big"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

func castNumbers(x *array.Exec, a array.Fixed, to dtype.DType) (array.Array, error) {
	from := a.DType()
	dst, err := x.Alloc(a.Len(), to.Width())
	if err != nil {
		return nil, err
	}
	if resizeIfFits(dst, a, to) {
		return array.NewFixed(to, dst, a.Validity())
	}
	done, err := castWords(x, dst, a, to)
	if err != nil {
		return nil, err
	}
	if done {
		return array.NewFixed(to, dst, a.Validity())
	}
	clear(dst)
	for row := range a.Validity().Rows(a.Len()).All() {
		s, err := numberAt(a, row)
		if err == nil {
			s, err = castNumber(s, to)
		}
		if err != nil {
			return nil, fmt.Errorf("casting row %d of %s: %w", row, from.AsNonNullable(), err)
		}
		s.AppendFixed(dst[:row*to.Width()])
	}
	return array.NewFixed(to, dst, a.Validity())
}

// resizeIfFits does the casts that change only the width, if every value fits.
func resizeIfFits(dst []byte, a array.Fixed, to dtype.DType) bool {
	from := a.DType()
	if from.IsFloat() || to.IsFloat() || from.Scale() != to.Scale() {
		return false
	}
	signed := from.Kind() == dtype.KindDecimal || from.PType().IsSigned()
	lo, hi, _ := array.Extremes(a.Data(), from.Width(), signed, a.Validity())
	if least, greatest := scalar.Bounds(to); lo.Cmp(least) < 0 || hi.Cmp(greatest) > 0 {
		return false
	}
	resize(dst, to.Width(), a.Data(), from.Width(), signed)
	return true
}

func numberAt(a array.Fixed, row int) (scalar.Scalar, error) {
	dt := a.DType()
	value := scalar.Int256FromBytes(a.Data()[row*dt.Width():][:dt.Width()])
	if dt.Kind() == dtype.KindDecimal {
		return scalar.Exact(dt, value)
	}
	return scalar.FromBits(dt, value[0]), nil
}

func castNumber(s scalar.Scalar, to dtype.DType) (scalar.Scalar, error) {
	if to.IsFloat() {
		return castToFloat(s, to)
	}
	if !s.DType().IsFloat() {
		if v, ok := rescaleSmall(s, to.Scale()-s.DType().Scale()); ok {
			return scalar.Exact(to, scalar.Int256Of(v))
		}
		return scalar.FromRat(to, s.Rat())
	}
	switch f := s.Float(); {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return s, format.Invalidf("%s cannot hold %s", to.AsNonNullable(), s)
	case to.Scale() == 0 && f == math.Trunc(f) && math.Abs(f) < 1<<63:
		return scalar.Exact(to, scalar.Int256Of(int64(f)))
	default:
		return scalar.FromRat(to, new(big.Rat).SetFloat64(f))
	}
}

// rescaleSmall returns the unscaled value of s times 10^shift, if that is a whole int64.
func rescaleSmall(s scalar.Scalar, shift int) (int64, bool) {
	const digits = 18
	v, ok := s.Int256().Int64()
	if !ok || max(shift, -shift) > digits {
		return 0, false
	}
	factor := int64(math.Pow10(max(shift, -shift)))
	if shift < 0 {
		return v / factor, v%factor == 0
	}
	return v * factor, v*factor/factor == v
}

func castToFloat(s scalar.Scalar, to dtype.DType) (scalar.Scalar, error) {
	f, side := nearestFloat(s, to.PType() != dtype.F64)
	// Rounding twice could end on the wrong side of a tie, unless the first step rounds to odd.
	if to.PType() != dtype.F64 && side != 0 && math.Float64bits(f)&1 == 0 {
		f = math.Nextafter(f, math.Inf(side))
	}
	narrow := f
	if single := float32(f); to.PType() == dtype.F16 && float64(single) != f && !math.IsNaN(f) {
		if math.Float32bits(single)&1 == 0 {
			single = math.Nextafter32(single, float32(math.Copysign(math.Inf(1), f-float64(single))))
		}
		narrow = float64(single)
	}
	out := scalar.Float(to, narrow)
	if math.IsInf(out.Float(), 0) && !math.IsInf(f, 0) {
		return out, format.Invalidf("%s is outside the range of %s", s, to.AsNonNullable())
	}
	return out, nil
}

// nearestFloat returns the float64 nearest to s and, if wantSide, the sign of what it left out.
func nearestFloat(s scalar.Scalar, wantSide bool) (f float64, side int) {
	if s.DType().IsFloat() {
		return s.Float(), 0
	}
	// With both operands exact, the one rounding is the right one.
	const exactInteger, exactPower = 1 << 53, 22
	scale := s.DType().Scale()
	if v, ok := s.Int256().Int64(); ok && -exactInteger <= v && v <= exactInteger {
		if scale == 0 || !wantSide && 0 < scale && scale <= exactPower {
			return float64(v) / math.Pow10(scale), 0
		}
	}
	exact := s.Rat()
	f, _ = exact.Float64()
	return f, exact.Cmp(new(big.Rat).SetFloat64(f))
}
