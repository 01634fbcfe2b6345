package array

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// Decimal is the canonical array of decimals: unscaled integers at the one width
// that the precision fixes. Narrower storage is the encoding [Widen].
type Decimal struct {
	fixed
	scanned *decimalRange // nil until a constructor has scanned the values
}

type decimalRange struct {
	lo, hi scalar.Int256
	any    bool
}

// NewDecimal returns the canonical array of unscaled values of the given width:
// 1, 2, 4, 8, 16 or 32 bytes. It keeps data if that is the canonical width. A valid
// value beyond the precision is an error.
func NewDecimal(x *Exec, dt dtype.DType, data []byte, width int, v Validity) (*Decimal, error) {
	found, err := scanDecimals(dt, data, width, v)
	if err != nil {
		return nil, err
	}
	return storeDecimals(x, dt, data, width, v, found)
}

// NarrowDecimal is [NewDecimal] for the smallest precision that holds the valid
// values and the scale. If that has a narrower canonical width than dt, the result
// is a [Widen] over such an array. It keeps data if that has the chosen width.
func NarrowDecimal(x *Exec, dt dtype.DType, data []byte, width int, v Validity) (Array, error) {
	found, err := scanDecimals(dt, data, width, v)
	if err != nil {
		return nil, err
	}
	narrow, err := dtype.Decimal(max(1, dt.Scale(), found.lo.Digits(), found.hi.Digits()), dt.Scale())
	if err != nil {
		return nil, err
	}
	if narrow.Width() == dt.Width() {
		return storeDecimals(x, dt, data, width, v, found)
	}
	child, err := storeDecimals(x, narrow.WithNullable(dt.Nullable()), data, width, v, found)
	if err != nil {
		return nil, err
	}
	return NewWiden(dt, child)
}

func scanDecimals(dt dtype.DType, data []byte, width int, v Validity) (found decimalRange, err error) {
	if dt.Kind() != dtype.KindDecimal || width < 1 || width > 32 || width&(width-1) != 0 || len(data)%width != 0 {
		return found, format.Invalidf("%d bytes at width %d are not values of %s", len(data), width, dt)
	}
	if _, err := newNullable(dt, len(data)/width, v); err != nil {
		return found, err
	}
	found.lo, found.hi, found.any = Extremes(data, width, true, v)
	if _, err := scalar.Exact(dt, found.lo); err != nil {
		return found, err
	}
	_, err = scalar.Exact(dt, found.hi)
	return found, err
}

func storeDecimals(x *Exec, dt dtype.DType, data []byte, width int, v Validity, found decimalRange) (*Decimal, error) {
	n, to := len(data)/width, dt.Width()
	if to != width {
		resized, err := x.Alloc(n, to)
		if err != nil {
			return nil, err
		}
		resize(resized, to, data, width, true)
		data = resized
	}
	if to < width {
		for i := range v.Nulls() {
			clear(data[i*to:][:to])
		}
	}
	return &Decimal{fixed{nullable{Base{dt, n}, v}, data}, &found}, nil
}

// Encoding returns "decimal".
func (*Decimal) Encoding() Encoding { return "decimal" }

// Unscaled returns the value of row i as an integer.
func (a *Decimal) Unscaled(i int) scalar.Int256 {
	width := a.dt.Width()
	return scalar.Int256FromBytes(a.data[i*width:][:width])
}

// MinMax implements [MinMaxer] with what the constructor found, and declines if it did not scan.
func (a *Decimal) MinMax(*Exec) (lo, hi scalar.Scalar, ok bool, err error) {
	if a.scanned == nil || !a.scanned.any {
		return scalar.Null(a.dt), scalar.Null(a.dt), a.scanned != nil, nil
	}
	if lo, err = scalar.Exact(a.dt, a.scanned.lo); err == nil {
		hi, err = scalar.Exact(a.dt, a.scanned.hi)
	}
	return lo, hi, true, err
}

func (a *Decimal) mapChildren(func(Array) (Array, error)) (Array, error) { return a, nil }
