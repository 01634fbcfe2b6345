package array

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
)

// Fixed is a canonical array of fixed-width values: a [Primitive] or a [Decimal].
type Fixed interface {
	IntoDecoder
	// Data returns the little-endian values. Those of null rows are arbitrary.
	Data() []byte
	Validity() Validity
}

// NewFixed returns a [Primitive] or a [Decimal] over data, which it keeps. It is
// for decoders, and does not look at the values: see [NewDecimal].
func NewFixed(dt dtype.DType, data []byte, v Validity) (Fixed, error) {
	width := dt.Width()
	if width == 0 || len(data)%width != 0 {
		return nil, format.Invalidf("%d bytes are not whole values of %s", len(data), dt)
	}
	base, err := newNullable(dt, len(data)/width, v)
	if err != nil {
		return nil, err
	}
	if dt.Kind() == dtype.KindDecimal {
		return &Decimal{fixed: fixed{base, data}}, nil
	}
	return &Primitive{fixed{base, data}}, nil
}

type fixed struct {
	nullable
	data []byte
}

// Data returns the little-endian values. Those of null rows are arbitrary.
func (a *fixed) Data() []byte { return a.data }

// Decode implements [Array].
func (a *fixed) Decode(x *Exec, rows Rows) (Array, error) {
	data, err := pickValues(x, a.data, a.dt.Width(), rows)
	if err != nil {
		return nil, err
	}
	return NewFixed(a.dt, data, a.validity.Select(rows))
}

// DecodeInto implements [IntoDecoder].
func (a *fixed) DecodeInto(x *Exec, rows Rows, sink Sink) (Validity, error) {
	data, err := pickValues(x, a.data, a.dt.Width(), rows)
	if err != nil {
		return Validity{}, err
	}
	if !rows.IsRange() {
		defer x.Free(data)
	}
	return a.validity.Select(rows), sink.Write(x, data, a.dt.Width())
}

// Primitive is the canonical array of integers and floats.
type Primitive struct{ fixed }

// FromSlice returns a non-nullable array over values, which it keeps.
func FromSlice[T dtype.Number](values []T) *Primitive {
	base := Base{dtype.PTypeOf[T]().DType(), len(values)}
	return &Primitive{fixed{nullable{Base: base}, kernel.Bytes(values)}}
}

// Values returns the values of a as a slice that shares its memory. T has the
// width of the array's type; another type of that width reinterprets the bits.
// It returns nil if the widths differ.
func Values[T dtype.Number](a Fixed) []T {
	if dtype.PTypeOf[T]().Width() != a.DType().Width() {
		return nil
	}
	return kernel.Cast[T](a.Data())
}

// Encoding returns "primitive".
func (*Primitive) Encoding() Encoding { return "primitive" }

func (a *Primitive) mapChildren(func(Array) (Array, error)) (Array, error) { return a, nil }
