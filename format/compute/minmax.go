package compute

import (
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
)

// MinMax returns the least and greatest value of a that is neither null nor NaN, or
// two nulls if there is none. It takes -0.0 to be below 0.0, as files do. The
// dtype must be [dtype.DType.Ordered]; the results have it, made nullable.
func MinMax(x *array.Exec, a array.Array) (lo, hi scalar.Scalar, err error) {
	dt := a.DType().AsNullable()
	if !dt.Ordered() {
		return lo, hi, format.Invalidf("%s has no order, and so no minimum or maximum", a.DType())
	}
	if lo, hi, err = minMax(x, a); err != nil {
		return lo, hi, format.Stored(err)
	}
	if lo, err = retype(lo, dt); err == nil {
		hi, err = retype(hi, dt)
	}
	return lo, hi, format.Stored(err)
}

// retype gives dt to a value that was found in its storage, or in a narrower child.
func retype(s scalar.Scalar, dt dtype.DType) (scalar.Scalar, error) {
	switch {
	case s.IsNull():
		return scalar.Null(dt), nil
	case s.DType().SameValues(dt):
		return s.As(dt)
	case dt.HasStorage():
		storage, err := retype(s, dt.Storage())
		if err != nil {
			return s, err
		}
		return scalar.Wrap(dt, storage)
	}
	return scalar.Exact(dt, s.Int256())
}

func minMax(x *array.Exec, a array.Array) (lo, hi scalar.Scalar, err error) {
	switch a := a.(type) {
	case *array.Widen:
		return minMax(x, a.Child())
	case *array.Wrapper:
		return minMax(x, a.Storage())
	case *builder.Constant:
		if a.Len() == 0 || isNaN(a.Value()) {
			return lo, hi, nil
		}
		return a.Value(), a.Value(), nil
	case array.MinMaxer:
		if lo, hi, ok, err := a.MinMax(x); ok || err != nil {
			return lo, hi, err
		}
	}
	c, err := array.Canonicalize(x, a, array.All(a))
	if err != nil {
		return lo, hi, err
	}
	switch c := c.(type) {
	case *array.Wrapper:
		return minMax(x, c.Storage())
	case *array.Bool:
		trues, valid := c.Validity().Mask(c.Bits()).Count(), c.Len()-c.Validity().NullCount()
		if valid == 0 {
			return lo, hi, nil
		}
		return scalar.Bool(trues == valid), scalar.Bool(trues > 0), nil
	case array.Fixed:
		if c.DType().IsFloat() {
			lo, hi, _, err = floatExtremes(x, c)
			return lo, hi, err
		}
		return exactExtremes(c)
	case *array.Bytes:
		return bytesExtremes(x, c)
	}
	return keyExtremes(x, c)
}

func exactExtremes(a array.Fixed) (lo, hi scalar.Scalar, err error) {
	dt := a.DType()
	least, greatest, ok := array.Extremes(a.Data(), dt.Width(), dt.Kind() == dtype.KindDecimal || dt.PType().IsSigned(), a.Validity())
	if !ok {
		return lo, hi, nil
	}
	if lo, err = scalar.Exact(dt, least); err == nil {
		hi, err = scalar.Exact(dt, greatest)
	}
	return lo, hi, err
}

func floatExtremes(x *array.Exec, a array.Fixed) (lo, hi scalar.Scalar, nans int, err error) {
	valid, err := array.As[array.Fixed](x, a, a.Validity().Rows(a.Len()))
	if err != nil || valid.Len() == 0 {
		return lo, hi, 0, err
	}
	var least, greatest float64
	if a.DType().PType() == dtype.F32 {
		l, g, n := kernel.MinMaxFloat(array.Values[float32](valid))
		least, greatest, nans = float64(l), float64(g), n
	} else {
		least, greatest, nans = kernel.MinMaxFloat(float64s(valid))
	}
	if nans == valid.Len() {
		return lo, hi, nans, nil
	}
	return scalar.Float(a.DType(), least), scalar.Float(a.DType(), greatest), nans, nil
}

// float64s returns the values of a floating-point array, widened if need be.
func float64s(a array.Fixed) []float64 {
	if a.DType().PType() == dtype.F64 {
		return array.Values[float64](a)
	}
	wide := make([]float64, a.Len())
	for i, v := range array.Values[float32](a) {
		wide[i] = float64(v)
	}
	for i, v := range array.Values[uint16](a) {
		wide[i] = scalar.FromBits(a.DType(), uint64(v)).Float()
	}
	return wide
}

func isNaN(s scalar.Scalar) bool {
	for s.DType().HasStorage() {
		s = s.Storage()
	}
	return s.DType().IsFloat() && !s.IsNull() && math.IsNaN(s.Float())
}

// storedOrder is the order of bounds in files, in which -0.0 is below 0.0.
func storedOrder(a, b scalar.Scalar) int {
	order := scalar.CompareStorage(a, b)
	if order == 0 && a.DType().Storage().IsFloat() {
		return -a.Int256().Cmp(b.Int256())
	}
	return order
}

func lesser(a, b scalar.Scalar) scalar.Scalar {
	if a.IsNull() || !b.IsNull() && storedOrder(b, a) < 0 {
		return b
	}
	return a
}

func greater(a, b scalar.Scalar) scalar.Scalar {
	if a.IsNull() || !b.IsNull() && storedOrder(b, a) > 0 {
		return b
	}
	return a
}
