package array

import (
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
)

// Struct is the canonical array of structs: one array for each field, in any
// encoding. The fields of a null row hold arbitrary values.
type Struct struct {
	nullable
	fields []Array
}

// NewStruct returns n rows over fields, which it keeps.
func NewStruct(dt dtype.DType, n int, fields []Array, v Validity) (*Struct, error) {
	if dt.Kind() != dtype.KindStruct || len(fields) != len(dt.Fields()) {
		return nil, format.Invalidf("%d fields for %s", len(fields), dt)
	}
	for i, f := range dt.Fields() {
		if err := checkChild(fields[i], f.DType, n); err != nil {
			return nil, fmt.Errorf("field %q: %w", f.Name, err)
		}
	}
	base, err := newNullable(dt, n, v)
	if err != nil {
		return nil, err
	}
	return &Struct{base, fields}, nil
}

// Table returns the non-nullable struct of the named columns, which have one length.
func Table(columns ...Child) (*Struct, error) {
	fields, arrays, n := make([]dtype.Field, len(columns)), make([]Array, len(columns)), 0
	for i, c := range columns {
		if c.Array == nil {
			return nil, format.Invalidf("column %q has no array", c.Name)
		}
		fields[i], arrays[i], n = dtype.Field{Name: c.Name, DType: c.Array.DType()}, c.Array, columns[0].Array.Len()
	}
	return NewStruct(dtype.Struct(fields...), n, arrays, Validity{})
}

func checkChild(child Array, dt dtype.DType, n int) error {
	if child == nil {
		return format.Invalidf("no array where %d values of %s are needed", n, dt)
	}
	if child.Len() != n || !child.DType().Equal(dt) {
		return format.Invalidf("%d values of %s where %d of %s are needed", child.Len(), child.DType(), n, dt)
	}
	return nil
}

// Encoding returns "struct".
func (*Struct) Encoding() Encoding { return "struct" }

// Fields returns the array of each field. Do not modify the slice.
func (a *Struct) Fields() []Array { return a.fields }

// Field returns the array of the named field.
func (a *Struct) Field(name string) (Array, error) {
	i, err := a.dt.FieldIndex(name)
	if err != nil {
		return nil, err
	}
	return a.fields[i], nil
}

// Children implements [Parent].
func (a *Struct) Children() []Child {
	children := make([]Child, len(a.fields))
	for i, f := range a.dt.Fields() {
		children[i] = Child{f.Name, a.fields[i]}
	}
	return children
}

// Decode implements [Array]. It selects from each field and decodes none.
func (a *Struct) Decode(_ *Exec, rows Rows) (Array, error) {
	fields := make([]Array, len(a.fields))
	for i, f := range a.fields {
		fields[i] = Select(f, rows)
	}
	return &Struct{a.pick(rows), fields}, nil
}

func (a *Struct) mapChildren(f func(Array) (Array, error)) (Array, error) {
	fields := make([]Array, len(a.fields))
	for i, field := range a.fields {
		var err error
		if fields[i], err = f(field); err != nil {
			return nil, fmt.Errorf("field %q: %w", a.dt.Fields()[i].Name, err)
		}
	}
	return &Struct{a.nullable, fields}, nil
}
