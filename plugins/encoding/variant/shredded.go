package variant

import (
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	codec "github.com/vortex/vortex/internal/codec/variant"
	"github.com/vortex/vortex/plugins/exttype/temporal"
)

// shredded is variants of which a typed child holds some parts. No plugin writes it as it is.
type shredded struct {
	array.Base
	rest, typed array.Array
	// wrapped says that fields and elements are structs of value and typed_value.
	wrapped bool
}

// Unshred returns the variants in a struct of metadata, typed_value and perhaps value, as Parquet shreds them.
func Unshred(x *array.Exec, s *array.Struct) (array.Array, error) {
	metadata, err := s.Field("metadata")
	if err != nil {
		return nil, err
	}
	typed, err := s.Field("typed_value")
	if err != nil {
		return nil, err
	}
	base := array.NewBase(dtype.Variant().WithNullable(s.DType().Nullable()), s.Len())
	rest := &parquet{Base: base, valid: s.Validity().AsArray()}
	if rest.metadata, err = compute.FillNull(x, metadata, scalar.Binary(nil)); err != nil {
		return nil, err
	}
	if values, err := s.Field("value"); err == nil {
		rest.values = values
	}
	return &shredded{base, rest, typed, true}, nil
}

// readShredded reads the last child as the typed one.
func readShredded(x *array.Exec, n *wire.Node, rest array.Array, stored wire.Fields, wrapped bool) (array.Array, error) {
	dt, err := parseDType(stored, x.Limits().MaxDepth)
	if err != nil {
		return nil, err
	}
	types, err := temporalTypes()
	if err == nil {
		dt, err = types.ResolveType(dt)
	}
	if err != nil {
		return nil, err
	}
	return &shredded{array.NewBase(n.DType, n.Len), rest, n.Child(n.NumChildren()-1, dt, n.Len), wrapped}, nil
}

func (*shredded) Encoding() array.Encoding { return "shredded_variant" }

func (a *shredded) Children() []array.Child {
	return []array.Child{{Name: "unshredded", Array: a.rest}, {Name: "typed", Array: a.typed}}
}

func (a *shredded) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	return array.DecodeValidity(x, a.rest, rows)
}

func (a *shredded) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	out := builder.New(x, a.DType())
	// Scalars are large, so they are made for a few rows at a time.
	const step = 1024
	for at := 0; at < rows.Len(); at += step {
		if err := a.appendRows(x.Fork(), out, rows.Pick(array.Range(at, min(at+step, rows.Len())))); err != nil {
			return nil, err
		}
	}
	return out.Finish()
}

func (a *shredded) appendRows(x *array.Exec, out builder.Builder, rows array.Rows) error {
	defer x.Release()
	rest, err := array.Scalars(x, array.Select(a.rest, rows))
	if err != nil {
		return err
	}
	typed, err := array.Scalars(x, array.Select(a.typed, rows))
	if err != nil {
		return err
	}
	for i, v := range rest {
		if !v.IsNull() && !typed[i].IsNull() {
			if v, err = a.join(v, typed[i]); err != nil {
				return err
			}
		}
		if err := out.AppendScalar(v, 1); err != nil {
			return err
		}
	}
	return nil
}

// join returns one variant, given its unshredded and its typed part.
func (a *shredded) join(rest, typed scalar.Scalar) (scalar.Scalar, error) {
	parts := rest.Storage().Items()
	whole, err := assembler{[]byte(parts[0].Text()), a.wrapped}.merge(parts[1], typed)
	if err != nil {
		return rest, err
	}
	metadata, value := whole.Encode()
	if err := codec.Validate(metadata, value); err != nil {
		return rest, refusal(err)
	}
	storage, err := scalar.Composite(a.DType().Storage(), scalar.Binary(metadata), scalar.Binary(value))
	if err != nil {
		return rest, err
	}
	return scalar.Wrap(a.DType(), storage)
}

// assembler turns the typed values of one row into variants.
type assembler struct {
	metadata []byte
	wrapped  bool
}

// merge returns a typed value over an encoded one. Either may be null.
func (s assembler) merge(encoded, typed scalar.Scalar) (under codec.Value, err error) {
	if !encoded.IsNull() {
		if under, err = codec.Parse(s.metadata, []byte(encoded.Text())); err != nil {
			return under, refusal(err)
		}
	}
	if typed.IsNull() {
		return under, nil
	}
	over, err := s.value(typed)
	return over.Over(under), err
}

// member returns a field or an element, and whether it is present.
func (s assembler) member(v scalar.Scalar) (_ codec.Value, present bool, err error) {
	var encoded, typed scalar.Scalar
	switch {
	case v.IsNull() || !s.wrapped:
		typed = v
	case v.DType().Kind() != dtype.KindStruct:
		return codec.Value{}, false, format.Corruptf("a shredded member is %s, not a struct of value and typed_value", v.DType())
	default:
		for i, f := range v.DType().Fields() {
			switch f.Name {
			case "typed_value":
				typed = v.Items()[i]
			case "value":
				encoded = v.Items()[i]
			}
		}
	}
	value, err := s.merge(encoded, typed)
	return value, !encoded.IsNull() || !typed.IsNull(), err
}

func (s assembler) value(v scalar.Scalar) (_ codec.Value, err error) {
	switch dt := v.DType(); {
	case dt.Kind() == dtype.KindVariant:
		parts := v.Storage().Items()
		return assembler{metadata: []byte(parts[0].Text())}.merge(parts[1], scalar.Scalar{})
	case dt.Kind() == dtype.KindStruct:
		fields := map[string]codec.Value{}
		for i, f := range dt.Fields() {
			field, present, err := s.member(v.Items()[i])
			if err != nil {
				return field, err
			} else if present {
				fields[f.Name] = field
			}
		}
		return codec.Object(fields), nil
	case dt.Kind() == dtype.KindList || dt.Kind() == dtype.KindFixedSizeList && !isUUID(dt):
		items := make([]codec.Value, len(v.Items()))
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], _, err = s.member(v.Items()[i])
		}
		return codec.Array(items...), err
	}
	if value, ok := primitiveOf(v); ok {
		return value, nil
	}
	return codec.Value{}, format.Unsupportedf("a variant has no type for shredded values of %s", v.DType())
}

func isUUID(dt dtype.DType) bool {
	return dt.Kind() == dtype.KindFixedSizeList && dt.ListSize() == 16 && dt.Elem().SameValues(dtype.U8.DType())
}

func primitiveOf(v scalar.Scalar) (codec.Value, bool) {
	switch dt := v.DType(); {
	case dt.Kind() == dtype.KindBool:
		return codec.Bool(v.Bool()), true
	case dt.Kind() == dtype.KindUTF8:
		return codec.String(v.Text()), true
	case dt.Kind() == dtype.KindBinary:
		return codec.Binary(v.Text()), true
	case dt.IsFloat() && dt.Width() == 2:
		return codec.Float(uint64(math.Float32bits(float32(v.Float()))), 4), true
	case dt.IsFloat():
		return codec.Float(v.Bits(), dt.Width()), true
	case dt.IsInteger() && dt.PType().IsSigned():
		return codec.Int(v.Int(), dt.Width()), true
	case dt.IsInteger() && v.Int() >= 0:
		return codec.Int(v.Int(), min(2*dt.Width(), 8)), true
	case dt.IsInteger():
		return codec.Decimal(v.Int256().AppendBytes(nil, 16), 0), true
	case dt.Kind() == dtype.KindDecimal && dt.Width() <= 16 && dt.Scale() >= 0:
		return codec.Decimal(v.Int256().AppendBytes(nil, max(4, dt.Width())), byte(dt.Scale())), true
	case isUUID(dt.Storage()):
		var id [16]byte
		for i, item := range v.Items() {
			id[i] = byte(item.Bits())
		}
		return codec.UUID(id), true
	case dt.Kind() == dtype.KindExtension:
		return temporalOf(v)
	}
	return codec.Value{}, false
}

// temporalOf converts the units that Parquet shreds: days, microseconds and nanoseconds.
func temporalOf(v scalar.Scalar) (codec.Value, bool) {
	t, ok := temporal.Stored(v.DType())
	switch {
	case !ok:
	case t.ID() == temporal.DateID && t.Unit() == temporal.Days:
		return codec.Date(int32(v.Int())), true
	case t.ID() == temporal.TimeID && t.Unit() == temporal.Microseconds:
		return codec.Time(v.Int()), true
	case t.ID() == temporal.TimestampID && t.Unit() <= temporal.Microseconds:
		return codec.Timestamp(v.Int(), t.Unit() == temporal.Nanoseconds, t.Zone() != ""), true
	}
	return codec.Value{}, false
}
