package array

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
)

// Widen presents a narrower child as a wider type: an integer of the same
// signedness, or a decimal of the same scale and a greater precision. Selecting,
// taking, comparing and finding extremes all work on the child.
type Widen struct {
	Base
	child Array
}

// NewWiden returns child as values of dt, whose nullability it has. If the child
// is itself a Widen, the result wraps that one's child.
func NewWiden(dt dtype.DType, child Array) (*Widen, error) {
	if inner, ok := child.(*Widen); ok {
		child = inner.child
	}
	from := child.DType()
	integers := dt.IsInteger() && from.IsInteger() && dt.PType().IsSigned() == from.PType().IsSigned() && from.Width() < dt.Width()
	decimals := dt.Kind() == dtype.KindDecimal && from.Kind() == dtype.KindDecimal &&
		dt.Scale() == from.Scale() && from.Precision() < dt.Precision()
	if !integers && !decimals || dt.Nullable() != from.Nullable() {
		return nil, format.Invalidf("%s does not widen to %s", from, dt)
	}
	return &Widen{Base{dt, child.Len()}, child}, nil
}

// Encoding returns "widen".
func (*Widen) Encoding() Encoding { return "widen" }

// Child returns the narrow array.
func (a *Widen) Child() Array { return a.child }

// Children implements [Parent].
func (a *Widen) Children() []Child { return []Child{{"narrow", a.child}} }

// Decode implements [Array].
func (a *Widen) Decode(x *Exec, rows Rows) (Array, error) { return DecodeFixed(x, a, rows) }

// DecodeInto implements [IntoDecoder].
func (a *Widen) DecodeInto(x *Exec, rows Rows, sink Sink) (Validity, error) {
	from, to := a.child.DType().Width(), a.dt.Width()
	signed := a.dt.Kind() == dtype.KindDecimal || a.dt.PType().IsSigned()
	return sink.Map(x, a.child, rows, to, func(_ int, dst, src []byte) error {
		kernel.Widen(dst, to, src, from, signed)
		return nil
	})
}

// DecodeValidity implements [ValidityDecoder].
func (a *Widen) DecodeValidity(x *Exec, rows Rows) (Validity, error) {
	return DecodeValidity(x, a.child, rows)
}
