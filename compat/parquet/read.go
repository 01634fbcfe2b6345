// Package parquet streams Parquet files as Arrow records and back, and so converts
// between Parquet and Vortex in memory that does not grow with the file.
//
// The Arrow schema that a Parquet file stores is honoured when reading and written
// when writing, so extension types and the types that Parquet lacks are kept.
package parquet

import (
	"context"
	"fmt"
	"io"
	"slices"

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
	kind       = "Parquet file"
	readBuffer = 64 << 10
)

// Read returns the records of a Parquet file of the given size. If r has the IO method of
// a [reader.TunedSource], it is read in pieces as large as those settings allow.
func Read(ctx context.Context, r io.ReaderAt, size int64) (arrowarray.RecordReader, error) {
	var tuning reader.IOSettings
	if tuned, ok := r.(interface{ IO() reader.IOSettings }); ok {
		tuning = tuned.IO()
	}
	s, err := open(ctx, io.NewSectionReader(r, 0, size), tuning)
	if err != nil {
		return nil, err
	}
	return arrowconv.NewRecords(s.schema, func(yield func(arrow.RecordBatch, error) bool) {
		for record, err := range s.stored(ctx) {
			if err == nil {
				record, err = new(arrowconv.Exporter).Recast(ctx, record, s.dt, s.schema, nil)
			}
			if !yield(record, err) || err != nil {
				return
			}
		}
	}), nil
}

// source is an open Parquet file.
type source struct {
	footer  *footer
	checked *checkedFile
	// file reads the rows, and peeking single pages.
	file, peeking *file.Reader
	// inferred are the fields as the Parquet schema gives them, and schema has them as they were in Arrow.
	inferred []arrow.Field
	schema   *arrow.Schema
	dt       dtype.DType
	// texts has the position of each column of text or bytes that is not nested, by its leaf.
	texts map[int]int
	// int96 has the type of each such leaf.
	int96 map[int]arrow.DataType
}

func open(ctx context.Context, r *io.SectionReader, tuning reader.IOSettings) (*source, error) {
	s := &source{checked: &checkedFile{SectionReader: r}, texts: map[int]int{}, int96: map[int]arrow.DataType{}}
	return s, guard("", func() (err error) {
		if s.footer, err = readFooter(ctx, r); err != nil {
			return err
		}
		// Each column has a buffer of its own.
		share := tuning.Ahead / max(1, s.footer.Schema.NumColumns())
		if s.file, err = s.newReader(s.checked, max(readBuffer, min(share, tuning.MaxRead))); err != nil {
			return err
		}
		if s.peeking, err = s.newReader(r, readBuffer); err != nil {
			return err
		}
		return s.findSchema(ctx)
	})
}

func (s *source) newReader(r parquet.ReaderAtSeeker, bufferSize int) (*file.Reader, error) {
	// Without a buffered stream, each column chunk is read whole.
	props := parquet.NewReaderProperties(memory.NewGoAllocator())
	props.BufferedStreamEnabled, props.BufferSize = true, int64(bufferSize)
	return file.NewParquetReader(r, file.WithReadProps(props), file.WithMetadata(s.footer.FileMetaData))
}

func (s *source) findSchema(ctx context.Context) error {
	stored, metadata := takeStoredSchema(s.footer.FileMetaData)
	manifest, err := pqarrow.NewSchemaManifest(s.footer.Schema, nil, new(pqarrow.ArrowReadProperties))
	if err != nil {
		return s.blameColumn(err)
	}
	for _, leaf := range s.footer.int96 {
		unit, err := s.int96Unit(ctx, leaf)
		if err != nil {
			return inColumn(s.footer.Schema.Column(leaf).Path(), err)
		}
		s.int96[leaf] = &arrow.TimestampType{Unit: unit}
	}
	s.inferred = s.inferFields(manifest.Fields)
	for i, node := range manifest.Fields {
		if id := node.Field.Type.ID(); node.IsLeaf() && (id == arrow.STRING || id == arrow.BINARY) {
			s.texts[node.ColIndex] = i
		}
	}
	s.schema = arrow.NewSchema(restoreFields(s.inferred, stored), &metadata)
	s.dt, err = arrowconv.SchemaDType(unresolved{}, s.schema)
	return err
}

// blameColumn finds the column whose type arrow-go has refused.
func (s *source) blameColumn(refusal error) error {
	root := s.footer.Schema.Root()
	for i := range root.NumFields() {
		alone := schema.MustGroup(schema.NewGroupNode(root.Name(), root.RepetitionType(), schema.FieldList{root.Field(i)}, -1))
		if _, err := pqarrow.NewSchemaManifest(schema.NewSchema(alone), nil, new(pqarrow.ArrowReadProperties)); err != nil {
			return format.Unsupportedf("column %q: %w", root.Field(i).Name(), err)
		}
	}
	return refusal
}

// inferFields returns the fields that arrow-go reads, with JSON and INT96 as such and not as binary.
func (s *source) inferFields(nodes []pqarrow.SchemaField) []arrow.Field {
	fields := make([]arrow.Field, len(nodes))
	for i, node := range nodes {
		f := *node.Field
		switch {
		case node.IsLeaf() && s.int96[node.ColIndex] != nil:
			f.Type = s.int96[node.ColIndex]
		case node.IsLeaf() && s.footer.Schema.Column(node.ColIndex).LogicalType().Equals(schema.JSONLogicalType{}):
			f.Type = arrow.BinaryTypes.String
			f = arrowconv.WithExtension(f, "arrow.json", "")
		case len(node.Children) > 0 && f.Type.ID() != arrow.EXTENSION:
			f.Type = withChildren(f.Type, nil, s.inferFields(node.Children))
		}
		fields[i] = f
	}
	return fields
}

// losses describes the logical types that the schema does not keep.
func (s *source) losses() (notes []string) {
	for leaf := range s.footer.Schema.NumColumns() {
		column := s.footer.Schema.Column(leaf)
		top := s.footer.Schema.Root().FieldIndexByField(s.footer.Schema.ColumnRoot(leaf))
		lost := ""
		switch logical := column.LogicalType().(type) {
		case schema.IntervalLogicalType:
			lost = "the type INTERVAL: they are months, days and milliseconds, as three little-endian u32"
		case schema.GeometryLogicalType, schema.GeographyLogicalType:
			lost = fmt.Sprintf("the type %.60s: they are WKB, and the coordinate system is lost", logical)
		case schema.BSONLogicalType:
			lost = "the type BSON"
		}
		if slices.Contains(s.footer.unknown, leaf) {
			lost = "their logical type, which is unknown"
		}
		if _, _, kept := arrowconv.ExtensionOf(s.schema.Field(top)); lost != "" && !kept {
			notes = append(notes, fmt.Sprintf("column %q has its stored values, without %s", column.Path(), lost))
		}
	}
	return notes
}
