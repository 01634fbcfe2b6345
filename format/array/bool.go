package array

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
)

// Bool is the canonical array of booleans.
type Bool struct {
	nullable
	bits Bitmap
}

// NewBool returns an array over bits, which it keeps.
func NewBool(dt dtype.DType, bits Bitmap, v Validity) (*Bool, error) {
	if dt.Kind() != dtype.KindBool {
		return nil, format.Invalidf("%s is not bool", dt)
	}
	base, err := newNullable(dt, bits.Len(), v)
	if err != nil {
		return nil, err
	}
	return &Bool{base, bits}, nil
}

// Encoding returns "bool".
func (*Bool) Encoding() Encoding { return "bool" }

// Bits returns the values. Those of null rows are arbitrary.
func (a *Bool) Bits() Bitmap { return a.bits }

// Decode implements [Array].
func (a *Bool) Decode(_ *Exec, rows Rows) (Array, error) {
	return &Bool{a.pick(rows), a.bits.Select(rows)}, nil
}

func (a *Bool) mapChildren(func(Array) (Array, error)) (Array, error) { return a, nil }
