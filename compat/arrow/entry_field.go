package arrow

import (
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/vortex/vortex/internal/bridge/arrowconv"
)

// storedMetadata is keys and values, which need not be text.
type storedMetadata [][2][]byte

func storeMetadata(m arrow.Metadata) storedMetadata {
	stored := make(storedMetadata, m.Len())
	for i, key := range m.Keys() {
		stored[i] = [2][]byte{[]byte(key), []byte(m.Values()[i])}
	}
	return stored
}

func (m storedMetadata) load() arrow.Metadata {
	keys, values := make([]string, len(m)), make([]string, len(m))
	for i, pair := range m {
		keys[i], values[i] = string(pair[0]), string(pair[1])
	}
	return arrow.NewMetadata(keys, values)
}

// storedField is an Arrow field. Each type uses the parameters that it has.
type storedField struct {
	Name     string         `json:"name,omitempty"`
	Nullable bool           `json:"nullable,omitempty"`
	Metadata storedMetadata `json:"metadata,omitempty"`

	Extension         string `json:"extension,omitempty"`
	ExtensionMetadata []byte `json:"extension_metadata,omitempty"`

	Type      string        `json:"type"`
	Unit      string        `json:"unit,omitempty"`
	Zone      string        `json:"zone,omitempty"`
	Size      int32         `json:"size,omitempty"`
	Precision int32         `json:"precision,omitempty"`
	Scale     int32         `json:"scale,omitempty"`
	Ordered   bool          `json:"ordered,omitempty"`
	Children  []storedField `json:"children,omitempty"`
}

func typeName(id arrow.Type) string { return strings.ToLower(id.String()) }

func storeFields(fields []arrow.Field) []storedField {
	stored := make([]storedField, len(fields))
	for i, f := range fields {
		stored[i] = storeField(f)
	}
	return stored
}

func storeField(f arrow.Field) storedField {
	t := arrowconv.StorageOf(f.Type)
	s := storedField{Name: f.Name, Nullable: f.Nullable, Metadata: storeMetadata(f.Metadata), Type: typeName(t.ID())}
	if ext, ok := f.Type.(arrow.ExtensionType); ok {
		s.Extension, s.ExtensionMetadata = ext.ExtensionName(), []byte(ext.Serialize())
	}
	if nested, ok := t.(arrow.NestedType); ok {
		s.Children = storeFields(nested.Fields())
	}
	switch t := t.(type) {
	case *arrow.TimestampType:
		s.Unit, s.Zone = t.Unit.String(), t.TimeZone
	case arrow.TemporalWithUnit:
		s.Unit = t.TimeUnit().String()
	case arrow.DecimalType:
		s.Precision, s.Scale = t.GetPrecision(), t.GetScale()
	case *arrow.FixedSizeBinaryType:
		s.Size = int32(min(t.ByteWidth, math.MaxInt32))
	case *arrow.FixedSizeListType:
		s.Size = t.Len()
	case *arrow.MapType:
		s.Ordered = t.KeysSorted
	case *arrow.DictionaryType:
		s.Ordered, s.Children = t.Ordered, storeFields([]arrow.Field{{Type: t.IndexType}, {Type: t.ValueType}})
	}
	return s
}

// load returns the field, and false if s describes none.
func (s storedField) load() (f arrow.Field, ok bool) {
	children := make([]arrow.Field, len(s.Children))
	for i, child := range s.Children {
		if children[i], ok = child.load(); !ok {
			return f, false
		}
	}
	f = arrow.Field{Name: s.Name, Nullable: s.Nullable, Metadata: s.Metadata.load(), Type: s.leafType()}
	if f.Type == nil {
		f.Type = s.nestedType(children)
	}
	if f.Type == nil || s.Size < 0 {
		return f, false
	}
	if s.Extension != "" {
		f = arrowconv.WithExtension(f, s.Extension, string(s.ExtensionMetadata))
	}
	return f, true
}

func (s storedField) leafType() arrow.DataType {
	var unit arrow.TimeUnit
	for _, u := range arrow.TimeUnitValues {
		if u.String() == s.Unit {
			unit = u
		}
	}
	numbers, fixed, text := arrow.PrimitiveTypes, arrow.FixedWidthTypes, arrow.BinaryTypes
	return s.pick(
		arrow.Null, fixed.Boolean, fixed.Float16, numbers.Float32, numbers.Float64,
		numbers.Int8, numbers.Int16, numbers.Int32, numbers.Int64,
		numbers.Uint8, numbers.Uint16, numbers.Uint32, numbers.Uint64,
		text.String, text.LargeString, text.StringView, text.Binary, text.LargeBinary, text.BinaryView,
		fixed.Date32, fixed.Date64, fixed.MonthInterval, fixed.DayTimeInterval, fixed.MonthDayNanoInterval,
		&arrow.FixedSizeBinaryType{ByteWidth: int(s.Size)},
		&arrow.Time32Type{Unit: unit}, &arrow.Time64Type{Unit: unit}, &arrow.DurationType{Unit: unit},
		&arrow.TimestampType{Unit: unit, TimeZone: s.Zone},
		&arrow.Decimal32Type{Precision: s.Precision, Scale: s.Scale},
		&arrow.Decimal64Type{Precision: s.Precision, Scale: s.Scale},
		&arrow.Decimal128Type{Precision: s.Precision, Scale: s.Scale},
		&arrow.Decimal256Type{Precision: s.Precision, Scale: s.Scale},
	)
}

func (s storedField) nestedType(children []arrow.Field) arrow.DataType {
	candidates := []arrow.DataType{arrow.StructOf(children...)}
	switch len(children) {
	case 1:
		item := children[0]
		candidates = append(candidates, arrow.ListOfField(item), arrow.LargeListOfField(item),
			arrow.ListViewOfField(item), arrow.LargeListViewOfField(item), arrow.FixedSizeListOfField(max(s.Size, 0), item))
		if entry, ok := item.Type.(*arrow.StructType); ok && entry.NumFields() == 2 && !entry.Field(0).Nullable {
			t := arrow.MapOfFields(entry.Field(0), entry.Field(1))
			t.KeysSorted = s.Ordered
			candidates = append(candidates, t)
		}
	case 2:
		runs := arrow.RunEndEncodedOf(children[0].Type, children[1].Type)
		runs.ValueNullable = children[1].Nullable
		candidates = append(candidates, runs,
			&arrow.DictionaryType{IndexType: children[0].Type, ValueType: children[1].Type, Ordered: s.Ordered})
	}
	return s.pick(candidates...)
}

// pick returns the candidate that s names, or nil.
func (s storedField) pick(candidates ...arrow.DataType) arrow.DataType {
	for _, t := range candidates {
		if strings.EqualFold(t.ID().String(), s.Type) {
			return t
		}
	}
	return nil
}
