package compute

import (
	"math"
	"math/big"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
)

// Comparable reports whether [Compare] takes arrays of the two dtypes.
func Comparable(a, b dtype.DType) bool {
	_, ok := Common(a, b)
	return a.Equatable() && b.Equatable() && (ok || a.Width() > 0 && b.Width() > 0)
}

// compareUnlike is comparePairs for arrays whose dtypes may differ.
func compareUnlike(x *array.Exec, order []byte, a, b array.Array) (array.Validity, error) {
	dt, exact := Common(a.DType(), b.DType())
	if !exact {
		dt = roughType(a.DType(), b.DType())
	}
	left, err := Cast(x, a, dt.WithNullable(a.DType().Nullable()))
	if err != nil {
		return array.Validity{}, err
	}
	right, err := Cast(x, b, dt.WithNullable(b.DType().Nullable()))
	if err != nil {
		return array.Validity{}, err
	}
	v, err := comparePairs(x, order, left, right)
	// A decimal equals the float that is nearest to it. Anything else that ties here was rounded.
	if err != nil || exact || a.DType().Kind() != b.DType().Kind() {
		return v, err
	}
	return v, settleTies(x, order, v, a, b)
}

// roughType returns the float in which to compare numbers that no one type holds.
func roughType(a, b dtype.DType) dtype.DType {
	const singleDigits = 38
	if b.IsFloat() {
		a, b = b, a
	}
	if a.IsFloat() && a.PType() == dtype.F32 && b.Kind() == dtype.KindDecimal && wholeDigits(b) <= singleDigits {
		return a
	}
	return dtype.F64.DType()
}

func settleTies(x *array.Exec, order []byte, v array.Validity, a, b array.Array) error {
	var sides [2]array.Fixed
	for i, side := range []array.Array{a, b} {
		var err error
		if sides[i], err = array.As[array.Fixed](x, side, array.All(side)); err != nil {
			return err
		}
	}
	for row := range v.Rows(len(order)).All() {
		if order[row] != 0 {
			continue
		}
		var exact [2]*big.Rat
		for i, side := range sides {
			s, err := numberAt(side, row)
			if err != nil {
				return err
			}
			const exactInteger = 1 << 53
			if !s.DType().IsFloat() {
				exact[i] = s.Rat()
			} else if math.Abs(s.Float()) >= exactInteger {
				exact[i] = new(big.Rat).SetFloat64(s.Float())
			}
		}
		if exact[0] != nil && exact[1] != nil {
			order[row] = byte(exact[0].Cmp(exact[1]))
		}
	}
	return nil
}
