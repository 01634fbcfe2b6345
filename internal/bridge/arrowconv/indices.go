package arrowconv

import (
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/vortex/vortex/format/dtype"
)

// IndexWatch finds out whether the narrow indices of a schema's dictionaries can count the values
// of all its records together, as they must in a file that joins the dictionaries.
type IndexWatch struct {
	narrow, wide *arrow.Schema
	dt           dtype.DType
	// exporter has the values so far. It is nil if there is nothing to watch, or nothing more.
	exporter   *Exporter
	overflowed bool
}

// WatchIndices starts watching records of a schema, whose dtype is dt.
func WatchIndices(schema *arrow.Schema, dt dtype.DType) *IndexWatch {
	metadata := schema.Metadata()
	w := &IndexWatch{narrow: schema, wide: arrow.NewSchema(widenFields(schema.Fields()), &metadata), dt: dt}
	if hasNarrowIndices(arrow.StructOf(schema.Fields()...)) {
		w.exporter = new(Exporter)
	}
	return w
}

// See takes the values of a record.
func (w *IndexWatch) See(ctx context.Context, record arrow.RecordBatch) error {
	if w.exporter == nil {
		return nil
	}
	recast, err := w.exporter.Recast(ctx, record, w.dt, w.narrow, hasNarrowIndices)
	if errors.Is(err, ErrOverflow) {
		w.exporter, w.overflowed = nil, true
		return nil
	}
	if err == nil {
		recast.Release()
	}
	return err
}

// Wide returns the schema with indices of at least 32 bits.
func (w *IndexWatch) Wide() *arrow.Schema { return w.wide }

// Schema returns the schema that suits the records so far: their own, or else the wide one.
func (w *IndexWatch) Schema() *arrow.Schema {
	if w.overflowed {
		return w.wide
	}
	return w.narrow
}

func hasNarrowIndices(t arrow.DataType) bool { return !arrow.TypeEqual(t, widen(t)) }

func widenFields(fields []arrow.Field) []arrow.Field {
	for i := range fields {
		fields[i].Type = widen(fields[i].Type)
	}
	return fields
}

func widen(t arrow.DataType) arrow.DataType {
	switch t := t.(type) {
	case *arrow.DictionaryType:
		if widthOf(t.IndexType) < 4 {
			return &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: t.ValueType, Ordered: t.Ordered}
		}
	case *arrow.StructType:
		return arrow.StructOf(widenFields(t.Fields())...)
	case *arrow.MapType:
		parts := widenFields([]arrow.Field{t.KeyField(), t.ItemField()})
		wide := arrow.MapOfFields(parts[0], parts[1])
		wide.KeysSorted = t.KeysSorted
		return wide
	case *arrow.ListType:
		return arrow.ListOfField(widenFields(t.Fields())[0])
	case *arrow.LargeListType:
		return arrow.LargeListOfField(widenFields(t.Fields())[0])
	case *arrow.ListViewType:
		return arrow.ListViewOfField(widenFields(t.Fields())[0])
	case *arrow.LargeListViewType:
		return arrow.LargeListViewOfField(widenFields(t.Fields())[0])
	case *arrow.FixedSizeListType:
		return arrow.FixedSizeListOfField(t.Len(), widenFields(t.Fields())[0])
	}
	return t
}
