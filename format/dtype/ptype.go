package dtype

import "fmt"

// PType is one of the eleven primitive types. The numbers are those stored in files.
type PType uint8

// The primitive types.
const (
	U8 PType = iota
	U16
	U32
	U64
	I8
	I16
	I32
	I64
	F16
	F32
	F64
)

// Integer is the set of Go types that match an integer PType.
type Integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// Number is the set of Go types that match a PType. Go has no type for F16,
// whose bits are handled as a uint16.
type Number interface {
	Integer | float32 | float64
}

// PTypeOf returns the PType of the Go type T.
func PTypeOf[T Number]() PType {
	switch any(T(0)).(type) {
	case uint8:
		return U8
	case uint16:
		return U16
	case uint32:
		return U32
	case uint64:
		return U64
	case int8:
		return I8
	case int16:
		return I16
	case int32:
		return I32
	case int64:
		return I64
	case float32:
		return F32
	default:
		return F64
	}
}

// DType returns the non-nullable dtype of p.
func (p PType) DType() DType { return DType{kind: KindPrimitive, ptype: p} }

// Width returns the bytes in one value.
func (p PType) Width() int {
	if p.IsFloat() {
		return 2 << (p - F16)
	}
	return 1 << (p % I8)
}

// IsUnsigned reports whether p is an unsigned integer.
func (p PType) IsUnsigned() bool { return p <= U64 }

// IsSigned reports whether p is a signed integer.
func (p PType) IsSigned() bool { return I8 <= p && p <= I64 }

// IsFloat reports whether p is a floating-point type.
func (p PType) IsFloat() bool { return F16 <= p && p <= F64 }

// Unsigned returns the unsigned integer type of the same width.
func (p PType) Unsigned() PType {
	if p.IsFloat() {
		return U16 + (p - F16)
	}
	return p % I8
}

// Signed returns the signed integer type of the same width.
func (p PType) Signed() PType { return p.Unsigned() + I8 }

func (p PType) String() string {
	switch {
	case p.IsUnsigned():
		return fmt.Sprint("u", 8*p.Width())
	case p.IsSigned():
		return fmt.Sprint("i", 8*p.Width())
	case p.IsFloat():
		return fmt.Sprint("f", 8*p.Width())
	}
	return fmt.Sprintf("ptype(%d)", uint8(p))
}
