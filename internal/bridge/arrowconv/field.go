package arrowconv

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/plugins/exttype/temporal"
)

// ValueColumn names the one column of a dtype that is not a struct.
const ValueColumn = "value"

// Columns returns the columns that dt has as a table.
func Columns(dt dtype.DType) []dtype.Field {
	if dt.Kind() == dtype.KindStruct {
		return dt.Fields()
	}
	return []dtype.Field{{Name: ValueColumn, DType: dt}}
}

// Schema returns the default Arrow schema for the [Columns] of dt.
func Schema(dt dtype.DType) (*arrow.Schema, error) {
	fields, err := fieldsOf(Columns(dt))
	if err != nil {
		return nil, err
	}
	return arrow.NewSchema(fields, nil), nil
}

// Field returns the default Arrow field for dt, which has the type that Rust Vortex gives.
func Field(name string, dt dtype.DType) (f arrow.Field, err error) {
	f = arrow.Field{Name: name, Nullable: dt.Nullable()}
	if dt.Kind() == dtype.KindMap && nestedMaps(dt) > maxNestedMaps {
		return f, errNestedMaps
	}
	switch dt.Kind() {
	case dtype.KindExtension:
		return extensionField(f, dt)
	case dtype.KindVariant:
		f.Type = arrow.StructOf(
			arrow.Field{Name: "metadata", Type: arrow.BinaryTypes.BinaryView},
			arrow.Field{Name: "value", Type: arrow.BinaryTypes.BinaryView, Nullable: true})
		return WithExtension(f, variantName, ""), nil
	default:
		f.Type, err = plainType(dt)
		return f, err
	}
}

func fieldsOf(fields []dtype.Field) ([]arrow.Field, error) {
	out := make([]arrow.Field, len(fields))
	for i, f := range fields {
		var err error
		if out[i], err = Field(f.Name, f.DType); err != nil {
			return nil, inColumn(f.Name, err)
		}
	}
	return out, nil
}

func plainType(dt dtype.DType) (arrow.DataType, error) {
	switch dt.Kind() {
	case dtype.KindNull:
		return arrow.Null, nil
	case dtype.KindBool:
		return arrow.FixedWidthTypes.Boolean, nil
	case dtype.KindPrimitive:
		return primitives[dt.PType()], nil
	case dtype.KindDecimal:
		if dt.Width() > arrow.Decimal128SizeBytes {
			return &arrow.Decimal256Type{Precision: int32(dt.Precision()), Scale: int32(dt.Scale())}, nil
		}
		return &arrow.Decimal128Type{Precision: int32(dt.Precision()), Scale: int32(dt.Scale())}, nil
	case dtype.KindUTF8:
		return arrow.BinaryTypes.StringView, nil
	case dtype.KindBinary:
		return arrow.BinaryTypes.BinaryView, nil
	case dtype.KindStruct:
		fields, err := fieldsOf(dt.Fields())
		return arrow.StructOf(fields...), err
	case dtype.KindMap:
		entry, err := fieldsOf(dt.Elem().Fields())
		if err != nil {
			return nil, err
		}
		if entry[0].Nullable {
			return nil, format.Unsupportedf("Arrow has no map with null keys")
		}
		t := arrow.MapOfFields(entry[0], entry[1])
		t.KeysSorted = dt.KeysSorted()
		return t, nil
	default:
		return listType(dt)
	}
}

func listType(dt dtype.DType) (arrow.DataType, error) {
	item, err := Field("item", dt.Elem())
	switch {
	case err != nil:
		return nil, err
	case dt.Kind() == dtype.KindList:
		return arrow.ListOfField(item), nil
	case uint(dt.ListSize()) > math.MaxInt32:
		return nil, format.Unsupportedf("Arrow has no list as long as %s", dt)
	default:
		return arrow.FixedSizeListOfField(int32(dt.ListSize()), item), nil
	}
}

func extensionField(f arrow.Field, dt dtype.DType) (arrow.Field, error) {
	ext := dt.Ext()
	if f.Type = temporalType(dt); f.Type != nil && dt.Storage().IsInteger() && holds(f.Type, dt.Storage()) {
		return f, nil
	}
	f, err := Field(f.Name, dt.Storage())
	if err != nil {
		return f, err
	}
	if _, _, nested := ExtensionOf(f); nested {
		return f, format.Unsupportedf("Arrow has no extension type over another, as %s is", dt)
	}
	name, metadata := string(ext.ID()), string(ext.Metadata())
	if named, ok := ext.(dtype.ArrowExtType); ok {
		name, metadata = named.ArrowExtension()
	}
	if name == "arrow.uuid" && dt.Storage().ListSize() > 0 {
		f.Type = &arrow.FixedSizeBinaryType{ByteWidth: dt.Storage().ListSize()}
	}
	return WithExtension(f, name, metadata), nil
}

// temporalType returns Arrow's own type for dt, or nil if it has none.
func temporalType(dt dtype.DType) arrow.DataType {
	t, ok := temporal.Stored(dt)
	if !ok {
		return nil
	}
	if t.Unit() == temporal.Days {
		return arrow.FixedWidthTypes.Date32
	}
	switch unit := units[t.Unit()]; {
	case t.ID() == temporal.DateID:
		return arrow.FixedWidthTypes.Date64
	case t.ID() == temporal.TimeID && unit <= arrow.Millisecond:
		return &arrow.Time32Type{Unit: unit}
	case t.ID() == temporal.TimeID:
		return &arrow.Time64Type{Unit: unit}
	case t.ID() == temporal.DurationID:
		return &arrow.DurationType{Unit: unit}
	default:
		return &arrow.TimestampType{Unit: unit, TimeZone: t.Zone()}
	}
}
