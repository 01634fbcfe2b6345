package wire

import (
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/codec/fb"
)

// DecodeDType parses a stored dtype. Extension types come back [dtype.Opaque], for a registry to resolve.
func DecodeDType(data []byte, limits format.Limits) (dtype.DType, error) {
	const tablesPerLevel = 2
	if err := fb.Verify(data, fb.TypeSchema, tablesPerLevel*limits.WithDefaults().MaxDepth); err != nil {
		return dtype.DType{}, err
	}
	dt, err := readDType(fb.GetRootAsType(data, 0))
	return dt, format.Stored(err)
}

func readDType(t *fb.Type) (dt dtype.DType, err error) {
	var shape flatbuffers.Table
	if t == nil || t.ShapeType() == fb.ShapeNONE || t.ShapeType() <= fb.ShapeMap && !t.Shape(&shape) {
		return dt, format.Corruptf("a dtype is missing")
	}
	switch t.ShapeType() {
	case fb.ShapeNull:
		return dtype.Null(), nil
	case fb.ShapeBool:
		return readPlain(shape, dtype.Bool()), nil
	case fb.ShapeText:
		return readPlain(shape, dtype.UTF8()), nil
	case fb.ShapeBinary:
		return readPlain(shape, dtype.Binary()), nil
	case fb.ShapeVariant:
		return readPlain(shape, dtype.Variant()), nil
	case fb.ShapePrimitive:
		s := view[fb.PrimitiveType](shape)
		if dtype.PType(s.Ptype()) > dtype.F64 {
			return dt, format.Corruptf("unknown primitive type %d", s.Ptype())
		}
		return dtype.PType(s.Ptype()).DType().WithNullable(s.Nullable()), nil
	case fb.ShapeDecimal:
		s := view[fb.DecimalType](shape)
		dt, err = dtype.Decimal(int(s.Precision()), int(s.Scale()))
		return dt.WithNullable(s.Nullable()), err
	case fb.ShapeStruct:
		return readStruct(view[fb.StructType](shape))
	case fb.ShapeList:
		s := view[fb.ListType](shape)
		dt, err = readDType(s.Element(nil))
		return dtype.List(dt).WithNullable(s.Nullable()), err
	case fb.ShapeFixedList:
		s := view[fb.FixedListType](shape)
		if dt, err = readDType(s.Element(nil)); int(s.Size()) < 0 {
			return dt, format.Limitf("lists of %d elements need a 64-bit system", s.Size())
		}
		return dtype.FixedSizeList(dt, s.Size()).WithNullable(s.Nullable()), err
	case fb.ShapeMap:
		return readMap(view[fb.MapType](shape))
	case fb.ShapeExtension:
		s := view[fb.ExtensionType](shape)
		dt, err = readDType(s.Storage(nil))
		return dtype.Opaque(format.ExtID(s.Id()), s.MetadataBytes(), dt), err
	case fb.ShapeUnion:
		return dt, format.Unsupportedf("the union dtype")
	default:
		return dt, format.Unsupportedf("dtype number %d", t.ShapeType())
	}
}

func view[T any, P interface {
	*T
	Init([]byte, flatbuffers.UOffsetT)
}](t flatbuffers.Table) P {
	p := P(new(T))
	p.Init(t.Bytes, t.Pos)
	return p
}

func readPlain(shape flatbuffers.Table, dt dtype.DType) dtype.DType {
	return dt.WithNullable(view[fb.PlainType](shape).Nullable())
}

func readStruct(s *fb.StructType) (dtype.DType, error) {
	if s.NamesLength() != s.TypesLength() {
		return dtype.DType{}, format.Corruptf("a struct has %d names for %d types", s.NamesLength(), s.TypesLength())
	}
	fields := make([]dtype.Field, s.NamesLength())
	for i := range fields {
		var t fb.Type
		s.Types(&t, i)
		dt, err := readDType(&t)
		if err != nil {
			return dt, err
		}
		fields[i] = dtype.Field{Name: string(s.Names(i)), DType: dt}
	}
	return dtype.Struct(fields...).WithNullable(s.Nullable()), nil
}

func readMap(s *fb.MapType) (dtype.DType, error) {
	key, err := readDType(s.Key(nil))
	if err != nil {
		return key, err
	}
	value, err := readDType(s.Value(nil))
	if err != nil {
		return value, err
	}
	dt, err := dtype.Map(key, value, s.KeysSorted())
	return dt.WithNullable(s.Nullable()), err
}

// EncodeDType returns the stored form of dt.
func EncodeDType(dt dtype.DType) []byte {
	b := flatbuffers.NewBuilder(0)
	b.Finish(writeDType(b, dt))
	return b.FinishedBytes()
}

func writeDType(b *flatbuffers.Builder, dt dtype.DType) flatbuffers.UOffsetT {
	shape := startShape(b, dt)
	body := b.EndObject()
	fb.TypeStart(b)
	fb.TypeAddShape(b, body)
	fb.TypeAddShapeType(b, shape)
	return fb.TypeEnd(b)
}

// startShape writes the children of dt, and then its own table, which it leaves open.
func startShape(b *flatbuffers.Builder, dt dtype.DType) fb.Shape {
	plain := func(shape fb.Shape) fb.Shape {
		fb.PlainTypeStart(b)
		fb.PlainTypeAddNullable(b, dt.Nullable())
		return shape
	}
	switch dt.Kind() {
	case dtype.KindBool:
		return plain(fb.ShapeBool)
	case dtype.KindUTF8:
		return plain(fb.ShapeText)
	case dtype.KindBinary:
		return plain(fb.ShapeBinary)
	case dtype.KindVariant:
		return plain(fb.ShapeVariant)
	case dtype.KindPrimitive:
		fb.PrimitiveTypeStart(b)
		fb.PrimitiveTypeAddPtype(b, byte(dt.PType()))
		fb.PrimitiveTypeAddNullable(b, dt.Nullable())
		return fb.ShapePrimitive
	case dtype.KindDecimal:
		fb.DecimalTypeStart(b)
		fb.DecimalTypeAddPrecision(b, byte(dt.Precision()))
		fb.DecimalTypeAddScale(b, int8(dt.Scale()))
		fb.DecimalTypeAddNullable(b, dt.Nullable())
		return fb.ShapeDecimal
	case dtype.KindStruct:
		names := fb.RequiredOffsets(b, dt.Fields(), func(f dtype.Field) flatbuffers.UOffsetT { return b.CreateString(f.Name) })
		types := fb.RequiredOffsets(b, dt.Fields(), func(f dtype.Field) flatbuffers.UOffsetT { return writeDType(b, f.DType) })
		fb.StructTypeStart(b)
		fb.StructTypeAddNames(b, names)
		fb.StructTypeAddTypes(b, types)
		fb.StructTypeAddNullable(b, dt.Nullable())
		return fb.ShapeStruct
	case dtype.KindList:
		element := writeDType(b, dt.Elem())
		fb.ListTypeStart(b)
		fb.ListTypeAddElement(b, element)
		fb.ListTypeAddNullable(b, dt.Nullable())
		return fb.ShapeList
	case dtype.KindFixedSizeList:
		element := writeDType(b, dt.Elem())
		fb.FixedListTypeStart(b)
		fb.FixedListTypeAddElement(b, element)
		fb.FixedListTypeAddSize(b, uint32(dt.ListSize()))
		fb.FixedListTypeAddNullable(b, dt.Nullable())
		return fb.ShapeFixedList
	case dtype.KindMap:
		key, value := writeDType(b, dt.Elem().Fields()[0].DType), writeDType(b, dt.Elem().Fields()[1].DType)
		fb.MapTypeStart(b)
		fb.MapTypeAddKey(b, key)
		fb.MapTypeAddValue(b, value)
		fb.MapTypeAddKeysSorted(b, dt.KeysSorted())
		fb.MapTypeAddNullable(b, dt.Nullable())
		return fb.ShapeMap
	case dtype.KindExtension:
		// Readers need the metadata vector even when it is empty.
		id, storage, metadata := b.CreateString(string(dt.Ext().ID())), writeDType(b, dt.Storage()), b.CreateByteVector(dt.Ext().Metadata())
		fb.ExtensionTypeStart(b)
		fb.ExtensionTypeAddId(b, id)
		fb.ExtensionTypeAddStorage(b, storage)
		fb.ExtensionTypeAddMetadata(b, metadata)
		return fb.ShapeExtension
	default:
		fb.NullTypeStart(b)
		return fb.ShapeNull
	}
}
