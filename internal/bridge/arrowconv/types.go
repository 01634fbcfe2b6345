package arrowconv

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/support/safely"
)

// The extension types that Arrow has types of its own for, or special rules.
const (
	jsonID format.ExtID = "vortex.json"

	variantName = "arrow.parquet.variant"

	nameKey     = "ARROW:extension:name"
	metadataKey = "ARROW:extension:metadata"
)

// units is indexed by a [temporal.Unit] below days.
var units = [...]arrow.TimeUnit{arrow.Nanosecond, arrow.Microsecond, arrow.Millisecond, arrow.Second}

var primitives = [...]arrow.DataType{
	dtype.U8: arrow.PrimitiveTypes.Uint8, dtype.U16: arrow.PrimitiveTypes.Uint16,
	dtype.U32: arrow.PrimitiveTypes.Uint32, dtype.U64: arrow.PrimitiveTypes.Uint64,
	dtype.I8: arrow.PrimitiveTypes.Int8, dtype.I16: arrow.PrimitiveTypes.Int16,
	dtype.I32: arrow.PrimitiveTypes.Int32, dtype.I64: arrow.PrimitiveTypes.Int64,
	dtype.F16: arrow.FixedWidthTypes.Float16, dtype.F32: arrow.PrimitiveTypes.Float32,
	dtype.F64: arrow.PrimitiveTypes.Float64,
}

// intervalParts holds the struct whose fields lie side by side in one Arrow interval.
var intervalParts = map[arrow.Type]dtype.DType{
	arrow.INTERVAL_DAY_TIME: dtype.Struct(
		dtype.Field{Name: "days", DType: dtype.I32.DType()},
		dtype.Field{Name: "milliseconds", DType: dtype.I32.DType()}),
	arrow.INTERVAL_MONTH_DAY_NANO: dtype.Struct(
		dtype.Field{Name: "months", DType: dtype.I32.DType()},
		dtype.Field{Name: "days", DType: dtype.I32.DType()},
		dtype.Field{Name: "nanoseconds", DType: dtype.I64.DType()}),
}

func isVariant(name string) bool {
	return name == variantName || name == extensions.LegacyVariantExtensionName
}

// widthOf returns the bytes in one value of a fixed-width type, and 0 for other types.
func widthOf(t arrow.DataType) int {
	if fixed, ok := t.(arrow.FixedWidthDataType); ok {
		return fixed.BitWidth() / 8
	}
	return 0
}

// holds reports whether values of t have the bytes of those of the primitive dtype dt.
func holds(t arrow.DataType, dt dtype.DType) bool {
	if arrow.IsInteger(t.ID()) || arrow.IsFloating(t.ID()) {
		return t.ID() == primitives[dt.PType()].ID()
	}
	return dt.PType().IsSigned() && widthOf(t) == dt.Width() && !arrow.IsDecimal(t.ID())
}

func mismatch(t arrow.DataType, dt dtype.DType) error {
	return format.Invalidf("the Arrow type %s does not match %s", t, dt)
}

// StorageOf returns t without any extension type around it.
func StorageOf(t arrow.DataType) arrow.DataType {
	for {
		ext, ok := t.(arrow.ExtensionType)
		if !ok {
			return t
		}
		t = ext.StorageType()
	}
}

// ExtensionOf returns the extension that a field has, as its type or, if arrow-go
// does not know the name, in its metadata.
func ExtensionOf(f arrow.Field) (name, metadata string, ok bool) {
	if ext, ok := f.Type.(arrow.ExtensionType); ok {
		return ext.ExtensionName(), ext.Serialize(), true
	}
	name, _ = f.Metadata.GetValue(nameKey)
	metadata, _ = f.Metadata.GetValue(metadataKey)
	return name, metadata, name != ""
}

// WithExtension returns f, whose type is the storage, with an extension as arrow-go's
// readers would give it: in the type if arrow-go accepts it, and else in the metadata.
func WithExtension(f arrow.Field, name, metadata string) arrow.Field {
	if known := arrow.GetExtensionType(name); known != nil {
		var ext arrow.ExtensionType
		err := safely.Do(func() (err error) {
			ext, err = known.Deserialize(f.Type, metadata)
			return err
		})
		if err == nil {
			f.Type = ext
			return f
		}
	}
	keys, values := []string{nameKey, metadataKey}, []string{name, metadata}
	for i, key := range f.Metadata.Keys() {
		if key != nameKey && key != metadataKey {
			keys, values = append(keys, key), append(values, f.Metadata.Values()[i])
		}
	}
	f.Metadata = arrow.NewMetadata(keys, values)
	return f
}
