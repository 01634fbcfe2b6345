// Package dtype describes the logical types of Vortex data.
//
// A [DType] says what values mean, and nothing about how they are encoded.
// Constructors return non-nullable types; call [DType.AsNullable] to admit nulls.
package dtype

import (
	"bytes"
	"slices"
	"sync/atomic"

	"github.com/vortex/vortex/format"
)

// Kind is the outermost shape of a dtype.
type Kind uint8

// The kinds of dtype.
const (
	KindNull Kind = iota
	KindBool
	KindPrimitive
	KindDecimal
	KindUTF8
	KindBinary
	KindStruct
	KindList
	KindFixedSizeList
	KindMap
	KindExtension
	KindVariant
)

// DType is an immutable logical type. The zero value is the null type.
// Compare dtypes with [DType.Equal].
type DType struct {
	_         [0]func() // forbids ==, which would compare nested types by address
	kind      Kind
	nullable  bool
	ptype     PType
	precision uint8
	scale     int8
	nested    *nested
}

type nested struct {
	fields     []Field
	child      DType // a list's element, or the non-nullable storage of a map, extension or variant
	size       int
	keysSorted bool
	ext        ExtType
	// byName is made when a wide struct is first searched.
	byName atomic.Pointer[map[string]namesakes]
}

// Field is a named member of a struct. Names need not be unique.
type Field struct {
	Name  string
	DType DType
}

// Null returns the type whose only value is null.
func Null() DType { return DType{} }

// Bool returns the boolean type.
func Bool() DType { return DType{kind: KindBool} }

// UTF8 returns the type of text.
func UTF8() DType { return DType{kind: KindUTF8} }

// Binary returns the type of byte strings.
func Binary() DType { return DType{kind: KindBinary} }

// Struct returns a struct type with the given fields.
func Struct(fields ...Field) DType {
	return DType{kind: KindStruct, nested: &nested{fields: slices.Clone(fields)}}
}

// List returns the type of variable-length lists of elem.
func List(elem DType) DType { return DType{kind: KindList, nested: &nested{child: elem}} }

// FixedSizeList returns the type of lists that each hold size elements.
func FixedSizeList(elem DType, size uint32) DType {
	return DType{kind: KindFixedSizeList, nested: &nested{child: elem, size: int(size)}}
}

// Map returns a map type. Keys cannot be nullable.
func Map(key, value DType, keysSorted bool) (DType, error) {
	if key.Nullable() {
		return DType{}, format.Invalidf("map keys cannot be nullable, got %s", key)
	}
	entries := List(Struct(Field{"key", key}, Field{"value", value}))
	return DType{kind: KindMap, nested: &nested{child: entries, keysSorted: keysSorted}}, nil
}

// Variant returns the type of semi-structured values. Its storage is the two
// byte strings of the Parquet Variant encoding, metadata and value.
func Variant() DType {
	return DType{kind: KindVariant, nested: &nested{child: Struct(Field{"metadata", Binary()}, Field{"value", Binary()})}}
}

// Kind returns the outermost shape of d.
func (d DType) Kind() Kind { return d.kind }

// Nullable reports whether a value of d can be null.
func (d DType) Nullable() bool { return d.nullable || d.kind == KindNull }

// WithNullable returns d with the given top-level nullability.
func (d DType) WithNullable(nullable bool) DType {
	d.nullable = nullable && d.kind != KindNull
	return d
}

// AsNullable returns d admitting nulls.
func (d DType) AsNullable() DType { return d.WithNullable(true) }

// AsNonNullable returns d without top-level nulls. The null type stays as it is.
func (d DType) AsNonNullable() DType { return d.WithNullable(false) }

// PType returns the primitive type of a [KindPrimitive] dtype.
func (d DType) PType() PType { return d.ptype }

// IsInteger reports whether d is a signed or unsigned primitive integer.
func (d DType) IsInteger() bool { return d.kind == KindPrimitive && !d.ptype.IsFloat() }

// IsFloat reports whether d is a primitive floating-point type.
func (d DType) IsFloat() bool { return d.kind == KindPrimitive && d.ptype.IsFloat() }

// IsBytes reports whether d is text or binary.
func (d DType) IsBytes() bool { return d.kind == KindUTF8 || d.kind == KindBinary }

// Width returns the bytes in one canonical primitive or decimal value, and 0 for other kinds.
func (d DType) Width() int {
	switch d.kind {
	case KindPrimitive:
		return d.ptype.Width()
	case KindDecimal:
		return decimalWidth(int(d.precision))
	default:
		return 0
	}
}

// Fields returns a struct's fields, and nil for other kinds. Do not modify the slice.
func (d DType) Fields() []Field {
	if d.kind != KindStruct {
		return nil
	}
	return d.nested.fields
}

// Elem returns the element type of a list or fixed-size list, the {key, value}
// entry type of a map, and the null type for other kinds.
func (d DType) Elem() DType {
	switch d.kind {
	case KindList, KindFixedSizeList:
		return d.nested.child
	case KindMap:
		return d.nested.child.Elem()
	default:
		return DType{}
	}
}

// ListSize returns the elements in each value of a fixed-size list, and 0 for other kinds.
func (d DType) ListSize() int {
	if d.kind != KindFixedSizeList {
		return 0
	}
	return d.nested.size
}

// KeysSorted reports whether d is a map whose keys are declared sorted.
func (d DType) KeysSorted() bool { return d.kind == KindMap && d.nested.keysSorted }

// HasStorage reports whether d is an extension, map or variant: a type whose
// values are held as those of another.
func (d DType) HasStorage() bool {
	return d.kind == KindExtension || d.kind == KindMap || d.kind == KindVariant
}

// Storage returns the type that holds the values of d, with d's nullability.
// A type without storage returns itself.
func (d DType) Storage() DType {
	if !d.HasStorage() {
		return d
	}
	return d.nested.child.WithNullable(d.nullable)
}

// Equal reports whether two dtypes are the same, nullability included.
func (d DType) Equal(o DType) bool {
	if d.kind != o.kind || d.nullable != o.nullable || d.ptype != o.ptype || d.precision != o.precision || d.scale != o.scale {
		return false
	}
	a, b := d.nested, o.nested
	if a == b {
		return true
	}
	if a.ext != nil && (a.ext.ID() != b.ext.ID() || !bytes.Equal(a.ext.Metadata(), b.ext.Metadata())) {
		return false
	}
	return a.size == b.size && a.keysSorted == b.keysSorted && a.child.Equal(b.child) &&
		slices.EqualFunc(a.fields, b.fields, func(f, g Field) bool { return f.Name == g.Name && f.DType.Equal(g.DType) })
}

// SameValues reports whether two dtypes are equal apart from top-level nullability.
func (d DType) SameValues(o DType) bool { return d.AsNonNullable().Equal(o.AsNonNullable()) }
