package gorows

import (
	"context"
	"reflect"
	"time"
	"unsafe"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/bridge/typename"
)

// isSQLNull reports whether t is sql.NullString, sql.Null[T] or their like: a value, and then Valid.
func isSQLNull(t reflect.Type) bool {
	return t.PkgPath() == "database/sql" && t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(1).Name == "Valid"
}

// sqlNullShape completes the shape of such a type. It keeps its fields, since files have held it as a struct.
func (s *Shape) sqlNullShape(options tag, within []reflect.Type) (err error) {
	if s.elem, err = shapeOf(s.typ.Field(0).Type, options, within); err != nil {
		return err
	}
	valid := field{Shape: &Shape{kind: kindBool, typ: reflect.TypeFor[bool](), DType: dtype.Bool()}, name: "Valid", offset: s.typ.Field(1).Offset}
	s.kind, s.DType, s.fields = kindSQLNull, s.elem.DType.AsNullable(), []field{{Shape: s.elem, name: s.typ.Field(0).Name}, valid}
	return nil
}

// isPresent reports whether a value of a nullable shape is not null.
func (s *Shape) isPresent(p places, i int) bool {
	switch s.kind {
	case kindSQLNull:
		return *at[bool](p.field(s.fields[1].offset), i)
	case kindZeroTime:
		return !at[time.Time](p, i).IsZero()
	default: // a pointer, a slice and a map all start with a word that is nil when they are
		return *at[unsafe.Pointer](p, i) != nil
	}
}

func (s *Shape) sqlNullDecoder(dt dtype.DType, r Reading) (decodeFunc, error) {
	_, hasValid := dt.LookupField("Valid")
	if _, hasValue := dt.LookupField(s.fields[0].name); hasValid && hasValue && len(dt.Fields()) == 2 {
		return s.structDecoder(dt, r)
	}
	value, err := s.elem.decoder(dt.AsNonNullable(), r)
	return func(a array.Array, start int, p places) error {
		for i := range p.len() {
			*at[bool](p.field(s.fields[1].offset), i) = true
		}
		return value(a, start, p)
	}, err
}

// foreignShape completes the shape of a type whose tag names the extension type that converts it.
func (s *Shape) foreignShape(options tag) error {
	if s.kind = kindForeign; options.named == nil {
		return nil // reading goes by the column's type
	}
	dt, err := typename.Parse(options.typeName, options.named)
	if _, converts := dt.Ext().(scalar.GoValuer); err == nil && !converts {
		err = format.Invalidf("%s is not a scalar.GoValuer, so it takes no Go %s", dt, s.typ)
	}
	s.DType = dt.AsNonNullable()
	return err
}

func (s *Shape) encodeForeign(b builder.Builder, p places) error {
	for i := range p.len() {
		if err := appendGoValue(b, reflect.NewAt(s.typ, unsafe.Pointer(at[byte](p, i))).Elem().Interface()); err != nil {
			return err
		}
	}
	return nil
}

func appendGoValue(b builder.Builder, v any) error {
	storage, err := b.DType().Ext().(scalar.GoValuer).FromGo(v)
	if err == nil {
		storage, err = scalar.Wrap(b.DType(), storage)
	}
	if err != nil {
		return format.Invalidf("%w", err)
	}
	return b.AppendScalar(storage, 1)
}

// foreignDecoder returns the decoder that asks an extension type for Go values, or nil if it has none of the shape's type.
func (s *Shape) foreignDecoder(dt dtype.DType) decodeFunc {
	valuer, ok := dt.Ext().(scalar.GoValuer)
	if !ok {
		return nil
	}
	if sample, err := valuer.ToGo(scalar.Zero(dt.Storage())); err == nil && (sample == nil || !reflect.TypeOf(sample).AssignableTo(s.typ)) {
		return nil
	}
	return func(a array.Array, start int, p places) error {
		values, err := goValues(array.Select(a, array.Range(start, start+p.len())))
		for i := 0; i < len(values) && err == nil; i++ {
			if v := reflect.ValueOf(values[i]); v.IsValid() && v.Type().AssignableTo(s.typ) {
				reflect.NewAt(s.typ, unsafe.Pointer(at[byte](p, i))).Elem().Set(v)
			} else {
				err = format.Invalidf("%s gives a %T, not Go type %s", dt, values[i], s.typ)
			}
		}
		return err
	}
}

func goValues(a array.Array) ([]any, error) {
	stored, err := array.Scalars(array.NewExec(context.Background(), format.Limits{}), a)
	values := make([]any, len(stored))
	for i := 0; i < len(stored) && err == nil; i++ {
		if !stored[i].IsNull() {
			values[i], err = a.DType().Ext().(scalar.GoValuer).ToGo(stored[i].Storage())
		}
	}
	return values, err
}
