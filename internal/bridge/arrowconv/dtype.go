package arrowconv

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/plugins/exttype/temporal"
)

// Resolver finds extension types. A *registry.Registry is one.
type Resolver interface {
	ResolveType(stored dtype.DType) (dtype.DType, error)
	ResolveArrow(name, metadata string, storage dtype.DType) (dtype.DType, error)
}

// SchemaDType returns the non-nullable struct of a schema's columns.
func SchemaDType(r Resolver, schema *arrow.Schema) (dtype.DType, error) {
	return typeReader{Resolver: r}.structOf(schema.Fields())
}

// DType returns the dtype that holds the values of an Arrow field.
func DType(r Resolver, f arrow.Field) (dtype.DType, error) { return typeReader{Resolver: r}.field(f) }

type typeReader struct {
	Resolver
	depth, maps int
}

// maxNestedMaps bounds a cost in arrow-go that doubles with each map within a map.
const maxNestedMaps = 12

var errNestedMaps = format.Limitf("Arrow holds at most %d maps within each other here", maxNestedMaps)

func nestedMaps(dt dtype.DType) (n int) {
	_, _ = dt.MapChildren(func(child dtype.DType) (dtype.DType, error) {
		n = max(n, nestedMaps(child))
		return child, nil
	})
	if dt.Kind() == dtype.KindMap {
		n++
	}
	return n
}

func (r typeReader) field(f arrow.Field) (dt dtype.DType, err error) {
	if r.depth++; r.depth > (format.Limits{}).WithDefaults().MaxDepth {
		return dt, format.Limitf("the Arrow type is nested %d deep", r.depth)
	}
	if name, metadata, ok := ExtensionOf(f); ok {
		dt, err = r.extension(name, metadata, StorageOf(f.Type))
	} else {
		dt, err = r.plain(f.Type)
	}
	return dt.WithNullable(f.Nullable), err
}

func (r typeReader) extension(name, metadata string, t arrow.DataType) (dtype.DType, error) {
	if isVariant(name) {
		return dtype.Variant(), nil
	}
	storage, err := r.field(arrow.Field{Type: t})
	if err != nil {
		return storage, err
	}
	if fixed, ok := t.(*arrow.FixedSizeBinaryType); ok {
		storage = dtype.FixedSizeList(dtype.U8.DType(), uint32(fixed.ByteWidth))
	}
	return r.ResolveArrow(name, metadata, storage)
}

func (r typeReader) byID(id format.ExtID, metadata []byte, storage dtype.DType) (dtype.DType, error) {
	return r.ResolveType(dtype.Opaque(id, metadata, storage))
}

func (r typeReader) plain(t arrow.DataType) (dtype.DType, error) {
	if p := slices.IndexFunc(primitives[:], func(p arrow.DataType) bool { return p.ID() == t.ID() }); p >= 0 {
		return dtype.PType(p).DType(), nil
	}
	if parts, ok := intervalParts[t.ID()]; ok {
		return parts, nil
	}
	switch t := t.(type) {
	case *arrow.NullType:
		return dtype.Null(), nil
	case *arrow.BooleanType:
		return dtype.Bool(), nil
	case *arrow.MonthIntervalType:
		return dtype.I32.DType(), nil
	case arrow.DecimalType:
		return decimalDType(t)
	case *arrow.StringType, *arrow.LargeStringType, *arrow.StringViewType:
		return dtype.UTF8(), nil
	case *arrow.BinaryType, *arrow.LargeBinaryType, *arrow.BinaryViewType, *arrow.FixedSizeBinaryType:
		return dtype.Binary(), nil
	case *arrow.DictionaryType:
		return r.field(arrow.Field{Type: t.ValueType})
	case *arrow.RunEndEncodedType:
		return r.field(arrow.Field{Type: t.Encoded()})
	case *arrow.StructType:
		return r.structOf(t.Fields())
	case *arrow.MapType:
		if r.maps++; r.maps > maxNestedMaps {
			return dtype.DType{}, errNestedMaps
		}
		entry, err := r.structOf(t.Elem().(*arrow.StructType).Fields()) //nolint:forcetypeassert // As arrow-go makes it.
		if err != nil {
			return entry, err
		}
		return dtype.Map(entry.Fields()[0].DType.AsNonNullable(), entry.Fields()[1].DType, t.KeysSorted)
	case *arrow.FixedSizeListType:
		elem, err := r.field(t.ElemField())
		return dtype.FixedSizeList(elem, uint32(t.Len())), err
	case arrow.ListLikeType:
		elem, err := r.field(t.ElemField())
		return dtype.List(elem), err
	default:
		return r.temporal(t)
	}
}

func decimalDType(t arrow.DecimalType) (dtype.DType, error) {
	dt, err := dtype.Decimal(int(t.GetPrecision()), int(t.GetScale()))
	if err == nil && 8*dt.Width() > t.BitWidth() {
		err = format.Invalidf("%s has more digits than its width holds", t)
	}
	return dt, err
}

func (r typeReader) structOf(fields []arrow.Field) (dtype.DType, error) {
	out := make([]dtype.Field, len(fields))
	for i, f := range fields {
		dt, err := r.field(f)
		if err != nil {
			return dt, inColumn(f.Name, err)
		}
		out[i] = dtype.Field{Name: f.Name, DType: dt}
	}
	return dtype.Struct(out...), nil
}

// temporal gives a temporal type as the registry reads it.
func (r typeReader) temporal(t arrow.DataType) (dtype.DType, error) {
	dt, err := temporalDType(t)
	if err != nil {
		return dt, err
	}
	return r.byID(dt.Ext().ID(), dt.Ext().Metadata(), dt.Storage())
}

func temporalDType(t arrow.DataType) (dtype.DType, error) {
	unit := func(u arrow.TimeUnit) temporal.Unit { return temporal.Unit(slices.Index(units[:], u)) }
	switch t := t.(type) {
	case *arrow.Date32Type:
		return temporal.Date(temporal.Days)
	case *arrow.Date64Type:
		return temporal.Date(temporal.Milliseconds)
	case *arrow.Time32Type:
		return temporal.Time(unit(t.Unit))
	case *arrow.Time64Type:
		return temporal.Time(unit(t.Unit))
	case *arrow.DurationType:
		return temporal.Duration(unit(t.Unit))
	case *arrow.TimestampType:
		return temporal.Timestamp(unit(t.Unit), t.TimeZone)
	default:
		return dtype.DType{}, format.Unsupportedf("Vortex cannot hold the Arrow type %s", t)
	}
}
