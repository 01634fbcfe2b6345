package array

import (
	"iter"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
)

// Validity says which rows of an array are not null. The zero value has no nulls,
// and suits an array of any length.
type Validity struct {
	bits  Bitmap
	nulls int
}

// ValidWhere returns the validity whose valid rows are the set bits.
func ValidWhere(bits Bitmap) Validity {
	if nulls := bits.Len() - bits.Count(); nulls > 0 {
		return Validity{bits, nulls}
	}
	return Validity{}
}

// AllNull returns the validity of n nulls.
func AllNull(x *Exec, n int) (Validity, error) {
	bits, err := NewBitmap(x, n)
	if err != nil || n == 0 {
		return Validity{}, err
	}
	return Validity{bits, n}, nil
}

// AllValid reports whether no row is null.
func (v Validity) AllValid() bool { return v.nulls == 0 }

// NullCount returns the number of null rows.
func (v Validity) NullCount() int { return v.nulls }

// IsValid reports whether row i is not null.
func (v Validity) IsValid(i int) bool { return v.nulls == 0 || v.bits.Get(i) }

// Bits returns a set bit for each valid row. It is empty when all are valid.
func (v Validity) Bits() Bitmap { return v.bits }

// Nulls yields the position of each null row, in order.
func (v Validity) Nulls() iter.Seq[int] { return v.bits.Not().Ones() }

// Rows returns the valid rows of an array of n.
func (v Validity) Rows(n int) Rows {
	if v.AllValid() {
		return Range(0, n)
	}
	return Where(0, v.bits)
}

// Select returns the validity of the chosen rows.
func (v Validity) Select(rows Rows) Validity {
	if v.AllValid() || rows.Len() == v.bits.Len() {
		return v
	}
	return ValidWhere(v.bits.Select(rows))
}

// And returns the validity in which a row is null if it is null in either.
func (v Validity) And(o Validity) Validity {
	switch {
	case v.AllValid():
		return o
	case o.AllValid():
		return v
	}
	return ValidWhere(v.bits.And(o.bits))
}

// Mask returns bits with those of null rows clear.
func (v Validity) Mask(bits Bitmap) Bitmap {
	if v.AllValid() {
		return bits
	}
	return bits.And(v.bits)
}

// AsArray returns the validity as a non-nullable bool array, or nil if all rows are valid.
func (v Validity) AsArray() Array {
	if v.AllValid() {
		return nil
	}
	return &Bool{nullable{Base: Base{dtype.Bool(), v.bits.Len()}}, v.bits}
}

// ValidityFrom decodes the chosen rows of a non-nullable bool array as a
// validity. A nil array stands for no nulls.
func ValidityFrom(x *Exec, valid Array, rows Rows) (Validity, error) {
	if valid == nil {
		return Validity{}, nil
	}
	b, err := As[*Bool](x, valid, rows)
	if err != nil {
		return Validity{}, err
	}
	return ValidWhere(b.bits), nil
}

// DecodeValidity returns which of the chosen rows of a are not null.
func DecodeValidity(x *Exec, a Array, rows Rows) (Validity, error) {
	if err := enter(x, a, rows); err != nil || !a.DType().Nullable() {
		return Validity{}, err
	}
	d, ok := a.(ValidityDecoder)
	if !ok {
		c, err := Canonicalize(x, a, rows)
		if err != nil {
			return Validity{}, err
		}
		return DecodeValidity(x, c, All(c))
	}
	v, err := d.DecodeValidity(x, rows)
	return v, format.Stored(err)
}

// nullable is the part of a canonical array that holds its validity.
type nullable struct {
	Base
	validity Validity
}

func newNullable(dt dtype.DType, n int, v Validity) (nullable, error) {
	switch {
	case n < 0:
		return nullable{}, format.Invalidf("an array cannot have %d rows", n)
	case v.AllValid():
	case !dt.Nullable():
		return nullable{}, format.Invalidf("a null in row %d of non-nullable %s", v.bits.Next(0, false), dt)
	case v.bits.Len() != n:
		return nullable{}, format.Invalidf("validity of %d rows for %d values", v.bits.Len(), n)
	}
	return nullable{Base{dt, n}, v}, nil
}

// Validity returns which rows are not null.
func (a *nullable) Validity() Validity { return a.validity }

// DecodeValidity implements [ValidityDecoder].
func (a *nullable) DecodeValidity(_ *Exec, rows Rows) (Validity, error) {
	return a.validity.Select(rows), nil
}

func (a *nullable) pick(rows Rows) nullable {
	return nullable{Base{a.dt, rows.Len()}, a.validity.Select(rows)}
}
