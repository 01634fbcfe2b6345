// Package gorows moves Go values into and out of arrays.
//
// Reflection looks at a Go type once, and makes a [Shape]. After that, values move a column
// at a time through their addresses, with no reflection but for maps.
package gorows

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/plugins/exttype/uuid"
)

// Shape is how a Go type maps to a dtype.
type Shape struct {
	kind kind
	typ  reflect.Type
	// DType is what the values are written as. For a decimal with no precision it is the null type.
	DType dtype.DType
	// elem is what a pointer points to, a slice's or an array's element, a map's entry, or an extension's storage.
	elem   *Shape
	fields []field
	// storage asks to read the storage of an extension column.
	storage bool
	lenient Leniency
}

type kind uint8

const (
	kindBool kind = iota
	kindNumber
	kindUnscaled // an integer that stands for a decimal
	kindDecimal
	kindString
	kindBytes
	kindTime
	kindDuration
	kindPointer
	kindSlice
	kindArray
	kindMap
	kindStruct
	kindExtension
	kindSQLNull
	kindZeroTime // a time.Time whose zero is null
	kindForeign  // a type that only an extension type can convert
	kindDynamic  // any, or map[string]any
)

type field struct {
	*Shape
	name    string
	offset  uintptr
	choices Choices
}

var shapes sync.Map // by shapeKey

type shapeKey struct {
	reflect.Type
	Leniency
	// forWriting shapes have no tag that names a type, as that depends on the registry.
	forWriting bool
}

// Of returns the shape in which values of T are read.
func Of[T any]() (*Shape, error) { return shapeFor(reflect.TypeFor[T](), Writing{}) }

func shapeFor(t reflect.Type, w Writing) (*Shape, error) {
	key := shapeKey{t, w.Leniency, w.Named != nil}
	if s, ok := shapes.Load(key); ok {
		return s.(*Shape), nil
	}
	s, err := shapeOf(t, tag{inherited: inherited{w.Leniency, w.Named}}, nil)
	if err == nil && (!key.forWriting || !s.hasForeign()) {
		shapes.Store(key, s)
	}
	return s, err
}

func (s *Shape) hasForeign() bool {
	return s.kind == kindForeign || s.elem != nil && s.elem.hasForeign() || slices.ContainsFunc(s.fields, func(f field) bool { return f.hasForeign() })
}

// shapeOf maps a type that lies within the given ones.
func shapeOf(t reflect.Type, options tag, within []reflect.Type) (s *Shape, err error) {
	if slices.Contains(within, t) {
		return nil, format.Invalidf("Go type %s contains itself", t)
	}
	within = append(within, t)
	if s, err = plainShape(t, options, within); err != nil {
		return nil, err
	}
	var declared dtype.ExtType
	if v, ok := reflect.New(t).Interface().(dtype.ExtValue); ok {
		declared = v.ExtType()
	} else if s.kind == kindArray && (options.uuid || t.Name() == "UUID") && s.DType.Equal(uuid.DType().Storage()) {
		declared = uuid.DType().Ext()
	}
	if declared == nil && s.kind == kindTime && options.ZeroTimeIsNull {
		return &Shape{kind: kindZeroTime, typ: t, DType: s.DType.AsNullable(), elem: s}, nil
	}
	if declared == nil {
		return s, nil
	}
	dt, err := dtype.Extension(declared)
	if err == nil && !dt.Storage().SameValues(s.DType) {
		err = format.Invalidf("%s declares the storage %s, but Go type %s is %s", dt, dt.Storage(), t, s.DType)
	}
	return &Shape{kind: kindExtension, typ: t, DType: dt.WithNullable(s.DType.Nullable()), elem: s}, err
}

var ptypes = map[reflect.Kind]dtype.PType{
	reflect.Int8: dtype.I8, reflect.Int16: dtype.I16, reflect.Int32: dtype.I32, reflect.Int64: dtype.I64, reflect.Int: dtype.I64,
	reflect.Uint8: dtype.U8, reflect.Uint16: dtype.U16, reflect.Uint32: dtype.U32, reflect.Uint64: dtype.U64, reflect.Uint: dtype.U64,
	reflect.Float32: dtype.F32, reflect.Float64: dtype.F64,
}

func plainShape(t reflect.Type, options tag, within []reflect.Type) (s *Shape, err error) {
	s = &Shape{typ: t, storage: options.storage, lenient: options.Leniency}
	ptype, isNumber := ptypes[t.Kind()]
	switch isContainer := t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice && t.Name() == "" || t.Kind() == reflect.Map && t.Name() == ""; {
	case isSQLNull(t):
		return s, s.sqlNullShape(options, within)
	case options.typeName != "" && !isContainer:
		return s, s.foreignShape(options)
	case t == reflect.TypeFor[any](), t.ConvertibleTo(reflect.TypeFor[map[string]any]()) && t.Kind() == reflect.Map:
		s.kind = kindDynamic
	case t.ConvertibleTo(reflect.TypeFor[time.Time]()) && t.Kind() == reflect.Struct:
		s.kind = kindTime
		s.DType, err = options.instantType()
	case t == reflect.TypeFor[time.Duration]():
		s.kind = kindDuration
		s.DType, err = options.durationType()
	case t == reflect.TypeFor[scalar.Decimal]():
		s.kind, s.DType = kindDecimal, options.decimal
	case isNumber && !ptype.IsFloat() && options.decimal.Kind() == dtype.KindDecimal:
		s.kind, s.DType = kindUnscaled, options.decimal
	case isNumber:
		s.kind, s.DType = kindNumber, ptype.DType()
	case t.Kind() == reflect.Bool:
		s.kind, s.DType = kindBool, dtype.Bool()
	case t.Kind() == reflect.String:
		s.kind, s.DType = kindString, dtype.UTF8()
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		s.kind, s.DType = kindBytes, dtype.Binary().AsNullable()
	case t.Kind() == reflect.Struct:
		err = s.addFields(t, 0, options.inherited, within)
	case t.Kind() == reflect.Pointer, t.Kind() == reflect.Slice, t.Kind() == reflect.Array, t.Kind() == reflect.Map:
		return s, s.contain(options, within)
	default:
		err = format.Invalidf("Go type %s has no dtype", t)
	}
	if err == nil {
		err = options.check(s)
	}
	return s, err
}

// contain completes the shape of a type that holds others. The tag's options apply to those.
func (s *Shape) contain(options tag, within []reflect.Type) (err error) {
	t := s.typ
	if t.Kind() == reflect.Array && t.Elem().Kind() == reflect.Uint8 && t.Len() == len([16]byte{}) {
		options.uuid = false // it is the array's own
	}
	if s.elem, err = shapeOf(t.Elem(), options, within); err != nil {
		return err
	}
	switch t.Kind() {
	case reflect.Pointer:
		s.kind, s.DType = kindPointer, s.elem.DType.AsNullable()
	case reflect.Slice:
		s.kind, s.DType = kindSlice, dtype.List(s.elem.DType).AsNullable()
	case reflect.Array:
		s.kind, s.DType = kindArray, dtype.FixedSizeList(s.elem.DType, uint32(t.Len()))
	default:
		key, err := shapeOf(t.Key(), tag{inherited: inherited{Leniency: Leniency{ReplaceInvalidUTF8: options.ReplaceInvalidUTF8}}}, within)
		if err != nil {
			return err
		}
		dt, err := dtype.Map(key.DType, s.elem.DType, false)
		entry := reflect.StructOf([]reflect.StructField{{Name: "Key", Type: t.Key()}, {Name: "Value", Type: t.Elem()}})
		s.kind, s.DType, s.elem = kindMap, dt.AsNullable(), &Shape{kind: kindStruct, typ: entry, DType: dt.Elem(), fields: []field{
			{Shape: key, name: "key"}, {Shape: s.elem, name: "value", offset: entry.Field(1).Offset},
		}}
		return err
	}
	return nil
}

// addFields adds the exported fields of a struct that lies at offset, and those of the structs that it embeds.
func (s *Shape) addFields(t reflect.Type, offset uintptr, from inherited, within []reflect.Type) error {
	for f := range t.Fields() {
		options, err := parseTag(f.Tag.Get("vortex"))
		switch options.inherited = from; {
		case err != nil:
		case options.name == "-" || !f.IsExported() && (!f.Anonymous || f.Type.Kind() != reflect.Struct):
		default:
			err = s.addField(f, options, offset+f.Offset, within)
		}
		if err != nil {
			return fmt.Errorf("field %s: %w", f.Name, err)
		}
	}
	if len(s.fields) == 0 && t.NumField() > 0 && t == s.typ {
		s.kind = kindForeign
		return nil
	}
	columns := make([]dtype.Field, len(s.fields))
	for i, f := range s.fields {
		columns[i] = dtype.Field{Name: f.name, DType: f.DType}
	}
	s.kind, s.DType = kindStruct, dtype.Struct(columns...)
	return nil
}

func (s *Shape) addField(f reflect.StructField, options tag, offset uintptr, within []reflect.Type) error {
	shape, err := shapeOf(f.Type, options, within)
	if err != nil {
		return err
	}
	if f.Anonymous && options.name == "" && (shape.kind == kindStruct || shape.kind == kindSQLNull) {
		return s.addFields(f.Type, offset, options.inherited, within)
	}
	name := cmp.Or(options.name, f.Name)
	if slices.ContainsFunc(s.fields, func(other field) bool { return other.name == name }) {
		return format.Invalidf("two fields are named %q", name)
	}
	s.fields = append(s.fields, field{shape, name, offset, options.Choices})
	return nil
}

// EachField calls visit with the path of each field, at any depth, and what its tag has chosen. InList says
// that the field is within a list or a map.
func (s *Shape) EachField(visit func(path []string, inList bool, c Choices)) {
	if s.kind == kindSQLNull {
		s.elem.EachField(visit)
		return
	}
	if s.elem != nil && s.kind != kindExtension {
		s.elem.EachField(func(path []string, inList bool, c Choices) { visit(path, inList || s.kind != kindPointer, c) })
	}
	for _, f := range s.fields {
		visit([]string{f.name}, false, f.choices)
		f.EachField(func(path []string, inList bool, c Choices) { visit(append([]string{f.name}, path...), inList, c) })
	}
}

// temporalType returns the declaration of a shape of time.
func (s *Shape) temporalType() temporal.Type {
	t, _ := temporal.Of(s.DType)
	return t
}
