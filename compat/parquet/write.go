package parquet

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/bridge/arrowconv"
)

// A row group is held in memory, compressed, until it reaches either size.
const (
	groupRows  = 1 << 17
	groupBytes = 16 << 20
)

// Write writes the records as a Parquet file, compressed with Snappy. It does not close w.
func Write(ctx context.Context, w io.Writer, records arrowarray.RecordReader) error {
	dt, err := arrowconv.SchemaDType(unresolved{}, records.Schema())
	if err != nil {
		return err
	}
	schema, err := writableSchema(records.Schema())
	if err != nil {
		return err
	}
	indices := arrowconv.WatchIndices(records.Schema(), dt)
	var file *pqarrow.FileWriter
	err = arrowconv.Guard(kind, func() (err error) {
		props, err := writerProperties(schema)
		if err == nil {
			file, err = pqarrow.NewFileWriter(schema, struct{ io.Writer }{w}, props, pqarrow.DefaultWriterProps())
		}
		return err
	})
	if err != nil {
		return err
	}
	err = arrowconv.Each(ctx, records, func(record arrow.RecordBatch) error {
		if err := indices.See(ctx, record); err != nil {
			return err
		}
		// arrow-go keeps a dictionary past the call, so that must not be the caller's.
		recast, err := new(arrowconv.Exporter).Recast(ctx, record, dt, schema, isTextDictionary)
		if err != nil {
			return err
		}
		defer recast.Release()
		return arrowconv.Guard(kind, func() error { return writeRecord(file, recast) })
	})
	if err != nil {
		return err // closing would give the rows so far a footer
	}
	var message bytes.Buffer
	if err := ipc.NewWriter(&message, ipc.WithSchema(indices.Schema())).Close(); err != nil {
		return err
	}
	if err := file.AppendKeyValueMetadata(schemaKey, base64.StdEncoding.EncodeToString(message.Bytes())); err != nil {
		return err
	}
	return arrowconv.Guard(kind, file.Close)
}

func writerProperties(schema *arrow.Schema) (*parquet.WriterProperties, error) {
	// Each column holds a page, and a hash table of several times its dictionary's size.
	const pageBytes, dictionaryBytes = 256 << 10, 128 << 10
	props := []parquet.WriterProperty{
		parquet.WithCompression(compress.Codecs.Snappy), parquet.WithMaxRowGroupLength(groupRows), parquet.WithDataPageSize(pageBytes),
	}
	// Past the limit, a dictionary that the caller gives would lose its order.
	if !slices.ContainsFunc(schema.Fields(), func(f arrow.Field) bool { return isTextDictionary(f.Type) }) {
		props = append(props, parquet.WithDictionaryPageSizeLimit(dictionaryBytes))
	}
	columns, err := pqarrow.ToParquet(schema, nil, pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	// In arrow-go's dictionaries, all NaNs are one.
	for _, column := range columns.Columns() {
		if t := column.PhysicalType(); t == parquet.Types.Float || t == parquet.Types.Double {
			props = append(props, parquet.WithDictionaryFor(column.Path(), false))
		}
	}
	return parquet.NewWriterProperties(props...), nil
}

func writeRecord(file *pqarrow.FileWriter, record arrow.RecordBatch) error {
	if record.NumRows() == 0 {
		return nil
	}
	if file.RowGroupTotalBytesWritten() >= groupBytes {
		if err := file.NewBufferedRowGroupChecked(); err != nil {
			return err
		}
	}
	return file.WriteBuffered(record)
}

// writableSchema returns the schema in types that arrow-go writes.
func writableSchema(original *arrow.Schema) (*arrow.Schema, error) {
	if original.NumFields() == 0 {
		return nil, format.Unsupportedf("Parquet cannot hold a table with no columns")
	}
	fields := original.Fields()
	for i, f := range fields {
		var err error
		if fields[i].Type, err = writable(f.Type); err != nil {
			return nil, fmt.Errorf("column %q: %w", f.Name, err)
		}
		if isTextDictionary(f.Type) { // written as it is, it keeps its order
			d, _ := f.Type.(*arrow.DictionaryType)
			values := arrow.BinaryTypes.String
			if d.ValueType.ID() == arrow.BINARY {
				values = arrow.BinaryTypes.Binary
			}
			fields[i].Type = &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: values}
		}
	}
	var keys, values []string
	for i, key := range original.Metadata().Keys() {
		if key != schemaKey {
			keys, values = append(keys, key), append(values, original.Metadata().Values()[i])
		}
	}
	metadata := arrow.NewMetadata(keys, values)
	return arrow.NewSchema(fields, &metadata), nil
}

func writable(t arrow.DataType) (arrow.DataType, error) {
	switch t := t.(type) {
	case arrow.ExtensionType:
		return writableExtension(t)
	case *arrow.DictionaryType:
		return writable(t.ValueType)
	case *arrow.RunEndEncodedType:
		return writable(t.Encoded())
	case *arrow.StringViewType:
		return arrow.BinaryTypes.LargeString, nil
	case *arrow.BinaryViewType:
		return arrow.BinaryTypes.LargeBinary, nil
	case *arrow.DurationType:
		return arrow.PrimitiveTypes.Int64, nil
	case arrow.DecimalType:
		if t.GetScale() < 0 {
			return nil, format.Unsupportedf("Parquet cannot hold the negative scale of %s", t)
		}
		return plain(t)
	case *arrow.MonthIntervalType, *arrow.DayTimeIntervalType, *arrow.MonthDayNanoIntervalType:
		return plain(t)
	case arrow.NestedType:
		return writableNested(t)
	default:
		return t, nil
	}
}

// plain returns the default Arrow type for the values of t.
func plain(t arrow.DataType) (arrow.DataType, error) {
	dt, err := arrowconv.DType(unresolved{}, arrow.Field{Type: t})
	if err != nil {
		return nil, err
	}
	f, err := arrowconv.Field("", dt)
	return f.Type, err
}

// writableExtension keeps the extensions that Parquet has logical types for.
func writableExtension(t arrow.ExtensionType) (arrow.DataType, error) {
	storage, err := writable(t.StorageType())
	if err != nil {
		return nil, err
	}
	switch t.(type) {
	case *extensions.UUIDType:
		return t, nil
	case *extensions.JSONType:
		return extensions.NewJSONType(storage)
	case *extensions.VariantType:
		if arrowconv.IsShredded(arrow.Field{Type: t}) {
			return t, nil
		}
		return extensions.NewDefaultVariantType(), nil
	default:
		return storage, nil
	}
}

func writableNested(t arrow.NestedType) (arrow.DataType, error) {
	children := t.Fields()
	if len(children) == 0 {
		return nil, format.Unsupportedf("Parquet cannot hold a struct with no fields")
	}
	for i, child := range children {
		var err error
		if children[i].Type, err = writable(child.Type); err != nil {
			return nil, err
		}
	}
	return withChildren(t, nil, children), nil
}
