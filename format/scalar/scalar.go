// Package scalar holds single values of any dtype.
//
// Scalars serve constants, statistics, filter literals and the occasional
// look-up. Bulk work belongs on arrays.
package scalar

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/x448/float16"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
)

// Scalar is an immutable value with its dtype. The zero value is a null.
//
// An accessor for another kind than the scalar's own returns a meaningless
// value. Extension, map and variant values are reached through [Scalar.Storage].
type Scalar struct {
	dt    dtype.DType
	valid bool
	word  Int256 // an integer or unscaled decimal; a bool or a float's bits in the low word
	data  string
	items []Scalar
}

// Null returns the null of dt, which it makes nullable.
func Null(dt dtype.DType) Scalar { return Scalar{dt: dt.AsNullable()} }

// Zero returns the default value of dt: false, 0, empty, or a composite of the
// defaults, with nulls for nullable members.
func Zero(dt dtype.DType) Scalar {
	member := func(dt dtype.DType) Scalar {
		if dt.Nullable() {
			return Null(dt)
		}
		return Zero(dt)
	}
	s := Scalar{dt: dt, valid: dt.Kind() != dtype.KindNull}
	switch {
	case dt.HasStorage():
		s = Zero(dt.Storage())
		s.dt = dt
	case dt.Kind() == dtype.KindFixedSizeList:
		s.items = slices.Repeat([]Scalar{member(dt.Elem())}, dt.ListSize())
		s = s.packed()
	default:
		for _, f := range dt.Fields() {
			s.items = append(s.items, member(f.DType))
		}
	}
	return s
}

// Bool returns a boolean scalar.
func Bool(v bool) Scalar {
	s := Scalar{dt: dtype.Bool(), valid: true}
	if v {
		s.word[0] = 1
	}
	return s
}

// Of returns the primitive scalar that matches the Go type of v.
func Of[T dtype.Number](v T) Scalar {
	dt := dtype.PTypeOf[T]().DType()
	switch v := any(v).(type) {
	case float32:
		return FromBits(dt, uint64(math.Float32bits(v)))
	case float64:
		return FromBits(dt, math.Float64bits(v))
	}
	return FromBits(dt, uint64(v))
}

// FromBits returns the value of the primitive dtype dt that is stored in the low bits of bits.
func FromBits(dt dtype.DType, bits uint64) Scalar {
	spare := 64 - 8*dt.PType().Width()
	if dt.PType().IsSigned() {
		return Scalar{dt: dt, valid: true, word: Int256Of(int64(bits) << spare >> spare)}
	}
	return Scalar{dt: dt, valid: true, word: Int256{bits << spare >> spare}}
}

// Float returns the value of the floating-point dtype dt that is nearest to v.
func Float(dt dtype.DType, v float64) Scalar {
	switch dt.PType() {
	case dtype.F16:
		return FromBits(dt, uint64(float16.Fromfloat32(float32(v)).Bits()))
	case dtype.F32:
		return FromBits(dt, uint64(math.Float32bits(float32(v))))
	default:
		return FromBits(dt, math.Float64bits(v))
	}
}

// Exact returns the integer v of an integer dtype, or the decimal with the
// unscaled value v. A value outside the type's range or precision is an error.
func Exact(dt dtype.DType, v Int256) (Scalar, error) {
	if !dt.IsInteger() && dt.Kind() != dtype.KindDecimal {
		return Scalar{}, format.Invalidf("%s is neither an integer nor a decimal", dt)
	}
	s := Scalar{dt: dt, valid: true, word: v}
	if lo, hi := Bounds(dt); v.Cmp(lo) < 0 || v.Cmp(hi) > 0 {
		if dt.IsInteger() {
			return Scalar{}, format.Invalidf("%s is outside the range of %s", v, dt)
		}
		return Scalar{}, format.Invalidf("%s exceeds the precision of %s", s, dt)
	}
	return s, nil
}

// UTF8 returns a text scalar. Bytes that are not UTF-8 are an error.
func UTF8(v string) (Scalar, error) {
	if !utf8.ValidString(v) {
		return Scalar{}, format.Invalidf("text %.40q is not valid UTF-8", v)
	}
	return Scalar{dt: dtype.UTF8(), valid: true, data: v}, nil
}

// Binary returns a binary scalar holding a copy of v.
func Binary(v []byte) Scalar { return Scalar{dt: dtype.Binary(), valid: true, data: string(v)} }

// Composite returns a struct from its fields, a list from its elements, or a map
// from its {key, value} entries.
func Composite(dt dtype.DType, items ...Scalar) (Scalar, error) {
	want := len(items)
	switch dt.Kind() {
	case dtype.KindStruct:
		want = len(dt.Fields())
	case dtype.KindFixedSizeList:
		want = dt.ListSize()
	case dtype.KindList, dtype.KindMap:
	default:
		return Scalar{}, format.Invalidf("%s is not a struct, list or map", dt)
	}
	if len(items) != want {
		return Scalar{}, format.Invalidf("%d values for %s", len(items), dt)
	}
	s := Scalar{dt: dt, valid: true, items: make([]Scalar, len(items))}
	for i, item := range items {
		member := dt.Elem()
		if dt.Kind() == dtype.KindStruct {
			member = dt.Fields()[i].DType
		}
		var err error
		if s.items[i], err = item.As(member); err != nil {
			return Scalar{}, err
		}
	}
	return s.packed(), nil
}

// Checker is an extension type that admits only some values of its storage.
type Checker interface {
	dtype.ExtType
	// CheckValue reports a non-null storage value that is no value of the type.
	CheckValue(storage Scalar) error
}

// Wrap returns the extension, map or variant value of dt that storage holds,
// after the type's [Checker] has passed it.
func Wrap(dt dtype.DType, storage Scalar) (Scalar, error) {
	s, err := storage.As(dt.Storage())
	if err != nil {
		return Scalar{}, err
	}
	if c, ok := dt.Ext().(Checker); ok && s.valid {
		if err := c.CheckValue(s); err != nil {
			return Scalar{}, format.Invalidf("%s: %w", dt, err)
		}
	}
	s.dt = dt
	return s, nil
}

// As returns s with the nullability of dt, which must otherwise be its own dtype.
// The untyped null converts to every nullable dtype.
func (s Scalar) As(dt dtype.DType) (Scalar, error) {
	if !s.dt.SameValues(dt) && s.dt.Kind() != dtype.KindNull {
		return Scalar{}, format.Invalidf("a value of %s where %s is needed", s.dt, dt)
	}
	if !s.valid && !dt.Nullable() {
		return Scalar{}, format.Invalidf("a null where %s is needed", dt)
	}
	s.dt = dt
	return s, nil
}

// DType returns the type of s.
func (s Scalar) DType() dtype.DType { return s.dt }

// IsNull reports whether s is null.
func (s Scalar) IsNull() bool { return !s.valid }

// Storage returns the value that holds an extension, map or variant value.
func (s Scalar) Storage() Scalar {
	s.dt = s.dt.Storage()
	return s
}

// Bool returns a boolean's value.
func (s Scalar) Bool() bool { return s.word[0] != 0 }

// Int returns a signed integer's value.
func (s Scalar) Int() int64 { return int64(s.word[0]) }

// Bits returns an unsigned integer's value, a signed one's sign-extended bits, or a float's bits.
func (s Scalar) Bits() uint64 { return s.word[0] }

// Int256 returns any integer's value, or a decimal's unscaled one.
func (s Scalar) Int256() Int256 { return s.word }

// Float returns a floating-point value, widened exactly.
func (s Scalar) Float() float64 {
	switch s.dt.PType() {
	case dtype.F16:
		return float64(float16.Frombits(uint16(s.word[0])).Float32())
	case dtype.F32:
		return float64(math.Float32frombits(uint32(s.word[0])))
	default:
		return math.Float64frombits(s.word[0])
	}
}

// Text returns the bytes of a text or binary value.
func (s Scalar) Text() string { return s.data }

// Items returns a struct's fields, a list's elements or a map's entries. Do not modify the slice.
func (s Scalar) Items() []Scalar {
	if s.data != "" && !s.dt.Storage().IsBytes() {
		return byteItems(s.data)
	}
	return s.items
}

// AppendFixed appends a primitive or decimal as its canonical array stores it. A null gives zeros.
func (s Scalar) AppendFixed(dst []byte) []byte { return s.word.AppendBytes(dst, s.dt.Width()) }
