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
// It returns nil if the widths differ. It is for encodings, which know the width; [Numbers] checks.
func Values[T dtype.Number](a Fixed) []T {
	if dtype.PTypeOf[T]().Width() != a.DType().Width() {
		return nil
	}
	return kernel.Cast[T](a.Data())
}

// Numbers returns the values of a, which is in any encoding, and which of them are not null.
// A null reads as zero. It is an error if T is not the array's type. The slice may share the array's memory.
func Numbers[T dtype.Number](x *Exec, a Array) ([]T, Validity, error) {
	if !a.DType().SameValues(dtype.PTypeOf[T]().DType()) {
		return nil, Validity{}, format.Invalidf("values of %s are not Go's %T", a.DType(), T(0))
	}
	f, err := As[Fixed](x, a, All(a))
	if err != nil {
		return nil, Validity{}, err
	}
	if f.Validity().AllValid() {
		return Values[T](f), Validity{}, nil
	}
	values, err := Make[T](x, f.Len())
	if err != nil {
		return nil, Validity{}, err
	}
	copy(values, Values[T](f))
	for i := range f.Validity().Nulls() {
		values[i] = 0
	}
	return values, f.Validity(), nil
}

// Encoding returns "primitive".
func (*Primitive) Encoding() Encoding { return "primitive" }

func (a *Primitive) mapChildren(func(Array) (Array, error)) (Array, error) { return a, nil }
