package compute

import (
	"bytes"
	"cmp"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/values/rowkey"
)

// comparePairs writes the order of each pair of rows, and returns where both are valid.
func comparePairs(x *array.Exec, order []byte, a, b array.Array) (array.Validity, error) {
	a, err := array.Canonicalize(x, a, array.All(a))
	if err != nil {
		return array.Validity{}, err
	}
	if b, err = array.Canonicalize(x, b, array.All(b)); err != nil {
		return array.Validity{}, err
	}
	dt := a.DType()
	switch left := a.(type) {
	case *array.Wrapper:
		return comparePairs(x, order, left.Storage(), b.(*array.Wrapper).Storage())
	case *array.Bytes:
		right := b.(*array.Bytes)
		for i := range order {
			order[i] = byte(bytes.Compare(left.At(i), right.At(i)))
		}
		return left.Validity().And(right.Validity()), nil
	case array.Fixed:
		right := b.(array.Fixed)
		if signed := dt.Kind() == dtype.KindDecimal || dt.PType().IsSigned(); signed && dt.Width() == 4 {
			compareSlices[int32](order, left.Data(), right.Data())
			return left.Validity().And(right.Validity()), nil
		} else if signed && dt.Width() == 8 {
			compareSlices[int64](order, left.Data(), right.Data())
			return left.Validity().And(right.Validity()), nil
		}
	}
	return compareKeys(x, order, a, b)
}

func compareSlices[T kernel.Integer](order, a, b []byte) {
	left, right := kernel.Cast[T](a), kernel.Cast[T](b)
	for i := range order {
		order[i] = byte(cmp.Compare(left[i], right[i]))
	}
}

func compareKeys(x *array.Exec, order []byte, a, b array.Array) (array.Validity, error) {
	left, leftValid, err := rowkey.Values(x, a)
	if err != nil {
		return array.Validity{}, err
	}
	right, rightValid, err := rowkey.Values(x, b)
	if err != nil {
		return array.Validity{}, err
	}
	for i := range order {
		order[i] = byte(bytes.Compare(left.At(i), right.At(i)))
	}
	return leftValid.And(rightValid), nil
}
