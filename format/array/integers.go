package array

import (
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
)

// Extremes returns the least and greatest valid value among signed or unsigned
// little-endian integers of the given width, and whether any is valid.
func Extremes(data []byte, width int, signed bool, v Validity) (lo, hi scalar.Int256, ok bool) {
	switch {
	case len(data) == v.nulls*width:
		return lo, hi, false
	case width > 8:
		return kernel.MinMaxWide(data, width, v.bits.bytes)
	case width == 1:
		return extremes[int8, uint8](data, signed, v)
	case width == 2:
		return extremes[int16, uint16](data, signed, v)
	case width == 4:
		return extremes[int32, uint32](data, signed, v)
	default:
		return extremes[int64, uint64](data, signed, v)
	}
}

func extremes[S kernel.Signed, U kernel.Unsigned](data []byte, signed bool, v Validity) (lo, hi scalar.Int256, ok bool) {
	if signed {
		least, greatest := minMax(kernel.Cast[S](data), v)
		return scalar.Int256Of(int64(least)), scalar.Int256Of(int64(greatest)), true
	}
	least, greatest := minMax(kernel.Cast[U](data), v)
	return scalar.Int256{uint64(least)}, scalar.Int256{uint64(greatest)}, true
}

func minMax[T kernel.Integer](values []T, v Validity) (lo, hi T) {
	if v.AllValid() {
		return kernel.MinMax(values)
	}
	lo, hi, _ = kernel.MinMaxValid(values, v.bits.bytes)
	return lo, hi
}

// DecodeOffsets decodes the chosen rows of a non-nullable array of offsets, lengths
// or positions, stored at any integer width. A value below zero or above limit,
// which is at most [math.MaxUint32], is an error. The caller owns the result.
func DecodeOffsets(x *Exec, a Array, rows Rows, limit int) ([]uint32, error) {
	dt := a.DType()
	if !dt.IsInteger() {
		return nil, format.Invalidf("offsets are %s, not integers", dt)
	}
	dst, err := x.Alloc(rows.count, 4)
	if err != nil {
		return nil, err
	}
	bound := scalar.Int256{min(uint64(limit), math.MaxUint32)}
	width := dt.Width()
	_, err = Sink{Dst: dst}.Map(x, a, rows, 4, func(_ int, dst, src []byte) error {
		lo, hi, _ := Extremes(src, width, dt.PType().IsSigned(), Validity{})
		if lo.Cmp(scalar.Int256{}) < 0 || hi.Cmp(bound) > 0 {
			return format.Invalidf("offsets from %s to %s pass the end at %s", lo, hi, bound)
		}
		resize(dst, 4, src, width, false)
		return nil
	})
	return kernel.Cast[uint32](dst), err
}

// Narrowest returns integers that are not negative in the narrowest unsigned type
// that holds them. Writers use it for offsets, lengths and codes.
func Narrowest(x *Exec, a *Primitive) (Fixed, error) {
	_, hi, _ := Extremes(a.data, a.dt.Width(), false, a.validity)
	ptype := dtype.U8
	for ptype < dtype.U64 && hi[0]>>(8*ptype.Width()) != 0 {
		ptype++
	}
	data := a.data
	if ptype.Width() != a.dt.Width() {
		var err error
		if data, err = x.Alloc(a.n, ptype.Width()); err != nil {
			return nil, err
		}
		kernel.Narrow(data, ptype.Width(), a.data, a.dt.Width())
	}
	return NewFixed(ptype.DType().WithNullable(a.dt.Nullable()), data, a.validity)
}

func resize(dst []byte, dstWidth int, src []byte, srcWidth int, signed bool) {
	if dstWidth < srcWidth {
		kernel.Narrow(dst, dstWidth, src, srcWidth)
	} else {
		kernel.Widen(dst, dstWidth, src, srcWidth, signed)
	}
}
