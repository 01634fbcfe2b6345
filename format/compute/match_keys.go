package compute

import (
	"bytes"
	"sort"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/values/rowkey"
)

// matchKeys tests values of any dtype, UUIDs among them, as the bytes of their keys.
func matchKeys(x *array.Exec, out array.Bitmap, a array.Array, p *array.Predicate) (array.Bitmap, error) {
	keys, valid, err := rowkey.Values(x, a)
	if err != nil {
		return out, err
	}
	lo, hi, isInterval := p.Interval()
	constants, _ := p.Set()
	if isInterval {
		constants = []scalar.Scalar{lo.Value, hi.Value}
	}
	wanted, err := constantKeys(x, a.DType(), constants)
	if err != nil {
		return out, err
	}
	if _, single := p.Equals(); single {
		keys.MarkEqual(out, wanted.At(0))
	} else {
		for i := range keys.Len() {
			if key := keys.At(i); isInterval {
				out.Set(i, admits(lo, key, wanted.At(0)) && admits(hi, wanted.At(1), key))
			} else {
				_, found := sort.Find(wanted.Len(), func(j int) int { return bytes.Compare(key, wanted.At(j)) })
				out.Set(i, found)
			}
		}
	}
	if p.Negated() {
		out = out.Not()
	}
	return valid.Mask(out), nil
}

func constantKeys(x *array.Exec, dt dtype.DType, constants []scalar.Scalar) (rowkey.Keys, error) {
	a, err := builder.FromScalars(x, dt.AsNullable(), constants...)
	if err != nil {
		return rowkey.Keys{}, err
	}
	keys, _, err := rowkey.Values(x, a)
	return keys, err
}

// admits reports whether two keys, one of them the bound's, lie as the bound demands.
func admits(b array.Bound, above, below []byte) bool {
	if b.Value.IsNull() {
		return true
	}
	order := bytes.Compare(above, below)
	return order > 0 || order == 0 && !b.Open
}

// keyExtremes finds the least and greatest of values of any dtype by their keys.
func keyExtremes(x *array.Exec, a array.Array) (lo, hi scalar.Scalar, err error) {
	keys, valid, err := rowkey.Values(x, a)
	if err != nil || valid.NullCount() == a.Len() {
		return lo, hi, err
	}
	least := valid.Bits().Next(0, true)
	greatest := least
	for i := range valid.Rows(a.Len()).All() {
		if key := keys.At(i); bytes.Compare(key, keys.At(least)) < 0 {
			least = i
		} else if bytes.Compare(key, keys.At(greatest)) > 0 {
			greatest = i
		}
	}
	if lo, err = array.ScalarAt(x, a, least); err == nil {
		hi, err = array.ScalarAt(x, a, greatest)
	}
	return lo, hi, err
}
