// Package parquet streams Parquet files as Arrow records and back, and so converts
// between Parquet and Vortex in memory that does not grow with the file.
//
// The Arrow schema that a Parquet file stores is honoured when reading and written
// when writing, so extension types and the types that Parquet lacks are kept.
package parquet

import (
	"context"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/bridge/arrowconv"
	"github.com/vortex/vortex/reader"
)

const (
	kind = "Parquet file"

	// A record has about batchBytes, and few enough rows for 16-bit run ends.
	batchRows  = 16 << 10
	batchBytes = 16 << 20
	readBuffer = 64 << 10
)

// Read returns the records of a Parquet file of the given size. If r has the IO method of
// a [reader.TunedSource], it is read in pieces as large as those settings allow.
func Read(ctx context.Context, r io.ReaderAt, size int64) (arrowarray.RecordReader, error) {
	var s source
	if tuned, ok := r.(interface{ IO() reader.IOSettings }); ok {
		s.tuning = tuned.IO()
	}
	return s.records(ctx, io.NewSectionReader(r, 0, size))
}

func (s *source) records(ctx context.Context, r *io.SectionReader) (arrowarray.RecordReader, error) {
	if err := arrowconv.Guard(kind, func() error { return s.open(r) }); err != nil {
		return nil, err
	}
	return arrowconv.NewRecords(s.schema, func(yield func(arrow.RecordBatch, error) bool) {
		for group, more := 0, true; more && group < s.file.NumRowGroups(); group++ {
			more = s.readGroup(ctx, group, yield)
		}
	}), nil
}

type source struct {
	file   *file.Reader
	props  pqarrow.ArrowReadProperties
	schema *arrow.Schema
	dt     dtype.DType
	tuning reader.IOSettings
}

func (s *source) open(r *io.SectionReader) (err error) {
	// Without a buffered stream, each column chunk is read whole.
	props := parquet.NewReaderProperties(memory.NewGoAllocator())
	props.BufferedStreamEnabled, props.BufferSize = true, readBuffer
	if s.file, err = file.NewParquetReader(r, file.WithReadProps(props)); err != nil {
		return err
	}
	// Each column has a buffer of its own.
	share := s.tuning.Ahead / max(1, s.file.MetaData().Schema.NumColumns())
	props.BufferSize = int64(max(readBuffer, min(share, s.tuning.MaxRead)))
	stored, metadata := takeStoredSchema(s.file.MetaData())
	columns, err := pqarrow.NewFileReader(s.file, s.props, memory.NewGoAllocator())
	if err != nil {
		return err
	}
	fields := restoreFields(s.inferFields(columns.Manifest.Fields), stored)
	for i, f := range fields {
		// Reading the dictionary itself keeps its order and its unused values.
		if leaf := columns.Manifest.Fields[i]; leaf.IsLeaf() && isTextDictionary(f.Type) {
			s.props.SetReadDict(leaf.ColIndex, true)
		}
	}
	s.schema = arrow.NewSchema(fields, &metadata)
	s.dt, err = arrowconv.SchemaDType(unresolved{}, s.schema)
	return err
}

// inferFields returns the fields that arrow-go reads, with JSON as such and not as binary.
func (s *source) inferFields(nodes []pqarrow.SchemaField) []arrow.Field {
	fields := make([]arrow.Field, len(nodes))
	for i, node := range nodes {
		f := *node.Field
		switch {
		case node.IsLeaf() && s.file.MetaData().Schema.Column(node.ColIndex).LogicalType().Equals(schema.JSONLogicalType{}):
			f.Type = arrow.BinaryTypes.String
			f = arrowconv.WithExtension(f, "arrow.json", "")
		case len(node.Children) > 0 && f.Type.ID() != arrow.EXTENSION:
			f.Type = withChildren(f.Type, nil, s.inferFields(node.Children))
		}
		fields[i] = f
	}
	return fields
}

// readGroup yields the records of one row group, and reports whether to go on.
func (s *source) readGroup(ctx context.Context, group int, yield func(arrow.RecordBatch, error) bool) bool {
	var records pqarrow.RecordReader
	var left int64
	err := arrowconv.Guard(kind, func() (err error) {
		records, left, err = s.openGroup(ctx, group)
		return err
	})
	if records != nil {
		defer records.Release()
	}
	for err == nil && left > 0 {
		var record arrow.RecordBatch
		if record, err = s.next(ctx, records); err != nil {
			break
		}
		left -= record.NumRows()
		if !yield(record, nil) {
			return false
		}
	}
	if err != nil {
		yield(nil, err)
	}
	return err == nil
}

func (s *source) openGroup(ctx context.Context, group int) (records pqarrow.RecordReader, rows int64, err error) {
	meta := s.file.MetaData().RowGroup(group)
	if rows = meta.NumRows(); rows <= 0 || s.schema.NumFields() == 0 {
		return nil, 0, nil
	}
	props := s.props
	props.BatchSize = min(batchRows, 1+batchBytes/max(1, meta.TotalByteSize()/rows))
	columns, err := pqarrow.NewFileReader(s.file, props, memory.NewGoAllocator())
	if err != nil {
		return nil, 0, err
	}
	records, err = columns.GetRecordReader(ctx, nil, []int{group})
	return records, rows, err
}

func (s *source) next(ctx context.Context, records pqarrow.RecordReader) (record arrow.RecordBatch, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	err = arrowconv.Guard(kind, func() error {
		read, err := records.Read()
		if errors.Is(err, io.EOF) {
			return errShort
		}
		if err == nil {
			record, err = new(arrowconv.Exporter).Recast(ctx, read, s.dt, s.schema, nil)
		}
		return err
	})
	return record, err
}

var errShort = format.Corruptf("a row group has fewer rows than it claims")
