package builder

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
)

// Constant is one value, repeated.
type Constant struct {
	array.Base
	value scalar.Scalar
}

// NewConstant returns n copies of value, with its dtype.
func NewConstant(value scalar.Scalar, n int) *Constant {
	return &Constant{array.NewBase(value.DType(), n), value}
}

// Encoding returns "constant".
func (*Constant) Encoding() array.Encoding { return "constant" }

// Value returns the value of every row.
func (a *Constant) Value() scalar.Scalar { return a.value }

// Decode implements [array.Array].
func (a *Constant) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	b := New(x, a.DType())
	if err := b.AppendScalar(a.value, rows.Len()); err != nil {
		return nil, err
	}
	return b.Finish()
}

// DecodeInto implements [array.IntoDecoder].
func (a *Constant) DecodeInto(x *array.Exec, rows array.Rows, sink array.Sink) (array.Validity, error) {
	value := a.value.AppendFixed(nil)
	err := sink.Fill(x, rows.Len(), len(value), func(_ int, dst []byte) error {
		kernel.Fill(dst, value)
		return nil
	})
	if err != nil {
		return array.Validity{}, err
	}
	return a.DecodeValidity(x, rows)
}

// DecodeValidity implements [array.ValidityDecoder].
func (a *Constant) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	if a.value.IsNull() {
		return array.AllNull(x, rows.Len())
	}
	return array.Validity{}, nil
}

// Match implements [array.Matcher].
func (a *Constant) Match(x *array.Exec, rows array.Rows, p *array.Predicate) (array.Bitmap, bool, error) {
	matches, err := array.NewBitmap(x, rows.Len())
	if err == nil && p.Test(a.value) {
		matches.Fill(0, rows.Len(), true)
	}
	return matches, true, err
}
