package arrow

import (
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/bridge/arrowconv"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

// WriterOption changes how a [Writer] writes.
type WriterOption func(*writerConfig)

type writerConfig struct {
	registry *registry.Registry
	options  []writer.Option
}

// Registry sets the plugins, both for Arrow's extension types and for the file.
// The default is plugins.Default.
func Registry(r *registry.Registry) WriterOption { return func(c *writerConfig) { c.registry = r } }

// With passes options, such as editions, to the file's writer.
func With(options ...writer.Option) WriterOption {
	return func(c *writerConfig) { c.options = append(c.options, options...) }
}

// Writer writes Arrow records to a Vortex file, which remembers their schema. It serves
// one goroutine at a time. End it with [Writer.Close] or [Writer.Abort].
type Writer struct {
	file   *writer.Writer
	x      *array.Exec
	schema *arrow.Schema
	seeds  arrowconv.Exporter
	rows   importer
	err    error
}

// NewWriter returns a writer of records of the schema to w. A type that Vortex
// cannot hold is refused here, by column name. Closing does not close w.
func NewWriter(ctx context.Context, w io.Writer, schema *arrow.Schema, options ...WriterOption) (*Writer, error) {
	return newWriter(ctx, schema, options, func(dt dtype.DType, options []writer.Option) (*writer.Writer, error) {
		return writer.New(ctx, w, dt, options...)
	})
}

// Create is [NewWriter] for the file at path, which appears when the writer is closed.
func Create(ctx context.Context, path string, schema *arrow.Schema, options ...WriterOption) (*Writer, error) {
	return newWriter(ctx, schema, options, func(dt dtype.DType, options []writer.Option) (*writer.Writer, error) {
		return writer.Create(ctx, path, dt, options...)
	})
}

// Write writes all the records to w as a Vortex file.
func Write(ctx context.Context, w io.Writer, records arrowarray.RecordReader, options ...WriterOption) error {
	out, err := NewWriter(ctx, w, records.Schema(), options...)
	if err != nil {
		return err
	}
	return out.finishWith(ctx, records)
}

// WriteFile is [Write] for the file at path, which appears whole or not at all.
func WriteFile(ctx context.Context, path string, records arrowarray.RecordReader, options ...WriterOption) error {
	out, err := Create(ctx, path, records.Schema(), options...)
	if err != nil {
		return err
	}
	return out.finishWith(ctx, records)
}

func (w *Writer) finishWith(ctx context.Context, records arrowarray.RecordReader) error {
	defer w.Abort()
	if err := arrowconv.Each(ctx, records, w.Write); err != nil {
		return err
	}
	return w.Close()
}

func newWriter(
	ctx context.Context, schema *arrow.Schema, options []WriterOption, open func(dtype.DType, []writer.Option) (*writer.Writer, error),
) (*Writer, error) {
	var c writerConfig
	for _, option := range options {
		option(&c)
	}
	plugins := orDefault(c.registry)
	dt, err := FromSchema(plugins, schema)
	if err != nil {
		return nil, err
	}
	file, err := open(dt, append([]writer.Option{writer.Registry(plugins)}, c.options...))
	if err != nil {
		return nil, err
	}
	x := array.NewExec(ctx, format.Limits{})
	w := &Writer{file: file, x: x, schema: schema, rows: importer{x: x, dt: dt}}
	w.rows.use = func(a array.Array) error {
		defer w.rows.recycle()
		return file.Write(a)
	}
	return w, nil
}

// File returns the writer of the file, for its metadata and its counts of bytes.
func (w *Writer) File() *writer.Writer { return w.file }

// Write appends a record of the writer's schema, and keeps no part of it. After a
// failure the file is given up, and every call returns the same error.
func (w *Writer) Write(record arrow.RecordBatch) error {
	if w.err == nil {
		if w.err = w.write(record); w.err != nil {
			w.file.Abort()
		}
	}
	return w.err
}

func (w *Writer) write(record arrow.RecordBatch) error {
	if int(record.NumCols()) != w.schema.NumFields() {
		return format.Invalidf("a record has %d columns, and the schema %d", record.NumCols(), w.schema.NumFields())
	}
	for i, column := range record.Columns() {
		f := w.schema.Field(i)
		if record.ColumnName(i) != f.Name || !arrow.TypeEqual(column.DataType(), f.Type) {
			return format.Invalidf("a record has the column %q of %s where the schema has %q of %s",
				record.ColumnName(i), column.DataType(), f.Name, f.Type)
		}
		if hasDictionary(f.Type) {
			w.seeds.Seed(w.x.Fork(), i, column, w.file.DType().Fields()[i].DType)
		}
	}
	return w.rows.record(record)
}

// Close stores the schema and finishes the file.
func (w *Writer) Close() error {
	if w.err != nil {
		return w.err
	}
	defer w.file.Abort()
	entry, err := marshalEntry(w.schema, w.seeds.Categories)
	if err != nil {
		return err
	}
	if err := w.file.SetMetadata(SchemaKey, entry); err != nil {
		return err
	}
	return w.file.Close()
}

// Abort gives up the file, unless it has been closed. It is safe to defer.
func (w *Writer) Abort() { w.file.Abort() }
