package parquet

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/bridge/arrowconv"
)

const (
	schemaKey  = "ARROW:schema"
	fieldIDKey = "PARQUET:field_id"
)

// unresolved keeps every extension type opaque: changing an Arrow layout needs no more.
type unresolved struct{}

func (unresolved) ResolveType(stored dtype.DType) (dtype.DType, error) { return stored, nil }

func (unresolved) ResolveArrow(name, metadata string, storage dtype.DType) (dtype.DType, error) {
	return dtype.Opaque("arrow:"+format.ExtID(name), []byte(metadata), storage), nil
}

// takeStoredSchema returns the fields of the stored Arrow schema, if it is readable,
// and the other metadata. It removes both from the file, as arrow-go would restore
// only some types and fail on others.
func takeStoredSchema(file *metadata.FileMetaData) (stored []arrow.Field, rest arrow.Metadata) {
	var keys, values []string
	for _, pair := range file.KeyValueMetadata() {
		if pair.GetKey() != schemaKey {
			keys, values = append(keys, pair.GetKey()), append(values, pair.GetValue())
			continue
		}
		message, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(pair.GetValue(), "="))
		if err != nil {
			continue
		}
		if r, err := ipc.NewReader(bytes.NewReader(message)); err == nil {
			stored = r.Schema().Fields()
			r.Release()
		}
	}
	file.FileMetaData.KeyValueMetadata = nil
	return stored, arrow.NewMetadata(keys, values)
}

// restoreFields returns the fields that the Parquet schema gives, in the stored
// types wherever those hold the same values.
func restoreFields(inferred, stored []arrow.Field) []arrow.Field {
	fields := make([]arrow.Field, len(inferred))
	for i, f := range inferred {
		original := arrow.Field{Type: f.Type}
		if _, nested := arrowconv.StorageOf(f.Type).(arrow.NestedType); nested {
			original.Type = arrow.Null // so that its children have no original either
		}
		if len(stored) == len(inferred) {
			original = stored[i]
		}
		fields[i] = restoreField(f, original)
	}
	return fields
}

func restoreField(f, original arrow.Field) arrow.Field {
	name, serialized, isExtension := arrowconv.ExtensionOf(original)
	if !isExtension {
		name, serialized, isExtension = arrowconv.ExtensionOf(f)
	}
	keys, values := slices.Clone(original.Metadata.Keys()), slices.Clone(original.Metadata.Values())
	if id, ok := f.Metadata.GetValue(fieldIDKey); ok && id != "-1" && !slices.Contains(keys, fieldIDKey) {
		keys, values = append(keys, fieldIDKey), append(values, id)
	}
	f.Metadata = arrow.NewMetadata(keys, values)
	f.Type = restoreType(arrowconv.StorageOf(f.Type), arrowconv.StorageOf(original.Type))
	if isExtension {
		return arrowconv.WithExtension(f, name, serialized)
	}
	return f
}

func restoreType(t, original arrow.DataType) arrow.DataType {
	switch o := original.(type) {
	case *arrow.DictionaryType:
		return &arrow.DictionaryType{IndexType: o.IndexType, ValueType: restoreType(t, o.ValueType), Ordered: o.Ordered}
	case *arrow.RunEndEncodedType:
		return arrow.RunEndEncodedOf(o.RunEnds(), restoreType(t, o.Encoded()))
	case *arrow.DurationType:
		if t.ID() == arrow.INT64 {
			return o
		}
	case *arrow.TimestampType: // Parquet has no seconds, and no zone but UTC
		if t, ok := t.(*arrow.TimestampType); ok && t.TimeZone != "" && o.TimeZone != "" {
			return &arrow.TimestampType{Unit: t.Unit, TimeZone: o.TimeZone}
		}
	}
	if nested, ok := t.(arrow.NestedType); ok {
		var children []arrow.Field
		if o, ok := original.(arrow.NestedType); ok {
			children = o.Fields()
		}
		t = withChildren(t, original, restoreFields(nested.Fields(), children))
	}
	if _, nested := original.(arrow.NestedType); !nested && sameValues(t, original) {
		return original
	}
	return t
}

// withChildren returns a nested type with other children: one like original, if
// that is of the same family as t.
func withChildren(t, original arrow.DataType, children []arrow.Field) arrow.DataType {
	if t.ID() == arrow.STRUCT {
		return arrow.StructOf(children...)
	}
	item := children[0]
	if entry, ok := item.Type.(*arrow.StructType); ok && t.ID() == arrow.MAP {
		key := entry.Field(0)
		key.Nullable = false
		m := arrow.MapOfFields(key, entry.Field(1))
		if o, ok := original.(*arrow.MapType); ok {
			m.KeysSorted = o.KeysSorted
		}
		return m
	}
	switch o := original.(type) {
	case *arrow.LargeListType:
		return arrow.LargeListOfField(item)
	case *arrow.ListViewType:
		return arrow.ListViewOfField(item)
	case *arrow.LargeListViewType:
		return arrow.LargeListViewOfField(item)
	case *arrow.FixedSizeListType:
		return arrow.FixedSizeListOfField(o.Len(), item)
	default:
		return arrow.ListOfField(item)
	}
}

func sameValues(a, b arrow.DataType) bool {
	x, errA := arrowconv.DType(unresolved{}, arrow.Field{Type: a})
	y, errB := arrowconv.DType(unresolved{}, arrow.Field{Type: b})
	return errA == nil && errB == nil && x.Equal(y)
}

func isTextDictionary(t arrow.DataType) bool {
	d, ok := t.(*arrow.DictionaryType)
	return ok && (d.ValueType.ID() == arrow.STRING || d.ValueType.ID() == arrow.LARGE_STRING || d.ValueType.ID() == arrow.BINARY)
}
