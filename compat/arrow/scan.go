package arrow

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/bridge/arrowconv"
	"github.com/vortex/vortex/reader"
)

// ScanOption changes how [Scan] reads.
type ScanOption func(*scan)

// Select passes options, such as columns and a filter, to the file's scan.
func Select(options ...reader.ScanOption) ScanOption {
	return func(s *scan) { s.options = append(s.options, options...) }
}

// PlainTypes ignores the file's Arrow schema, and gives the types of [ToSchema].
func PlainTypes() ScanOption { return func(s *scan) { s.plain = true } }

// Recycle reuses a record's memory once it, and every slice and column retained from
// it, is released. Nothing may be kept past that, not even a string from Value.
func Recycle() ScanOption { return func(s *scan) { s.recycle = true } }

type scan struct {
	turns          atomic.Int64
	options        []reader.ScanOption
	plain, recycle bool

	schema     *arrow.Schema
	categories map[int]arrowconv.Categories
}

// Scan returns the rows of a file, or of a union of files, as records, in order. They are decoded in parallel,
// from the first call of Next. Release the reader to stop early.
func Scan(ctx context.Context, file reader.Table, options ...ScanOption) (arrowarray.RecordReader, error) {
	var s scan
	for _, option := range options {
		option(&s)
	}
	dt, err := file.ScanDType(s.options...)
	if err != nil {
		return nil, err
	}
	if err := s.findSchema(ctx, file, dt); err != nil {
		return nil, err
	}
	batches := file.Scan(ctx, append(s.options, reader.Finish(s.export))...)
	return arrowconv.NewRecords(s.schema, func(yield func(arrow.RecordBatch, error) bool) {
		for batch, err := range batches {
			if err != nil {
				yield(nil, err)
				return
			}
			out, _ := batch.Value.(exported)
			if out.lease != nil {
				out.lease.OnEnd(batch.Release)
			} else {
				batch.Exec().ReleaseExcept(buffersOf(out.records))
			}
			for _, record := range out.records {
				if !yield(record, nil) {
					return
				}
			}
		}
	}), nil
}

func buffersOf(records []arrow.RecordBatch) (buffers [][]byte) {
	var add func(data arrow.ArrayData)
	add = func(data arrow.ArrayData) {
		for _, b := range data.Buffers() {
			if b != nil {
				buffers = append(buffers, b.Buf())
			}
		}
		for _, child := range data.Children() {
			add(child)
		}
		if arrowconv.StorageOf(data.DataType()).ID() == arrow.DICTIONARY {
			add(data.Dictionary())
		}
	}
	for _, record := range records {
		for _, column := range record.Columns() {
			add(column.Data())
		}
	}
	return buffers
}

func (s *scan) findSchema(ctx context.Context, file reader.Table, dt dtype.DType) (err error) {
	var stored []byte
	if !s.plain {
		if stored, err = file.Metadata(ctx, SchemaKey); err != nil {
			return err
		}
	}
	s.schema, s.categories, err = parseEntry(stored).restore(array.NewExec(ctx, format.Limits{}), file.Registry(), dt)
	return err
}

// exported is one batch of a scan as records.
type exported struct {
	records []arrow.RecordBatch
	lease   *arrowconv.Lease
}

func (s *scan) export(x *array.Exec, a array.Array) (any, error) { return s.exportBatch(x, a) }

func (s *scan) exportBatch(x *array.Exec, a array.Array) (out exported, err error) {
	if s.recycle {
		out.lease = new(arrowconv.Lease)
	}
	out.records, err = s.records(x, a, out.lease, s.categories)
	return out, err
}

// records returns a as one record, or as more if Arrow's offsets, indices or run ends are too narrow.
func (s *scan) records(x *array.Exec, a array.Array, lease *arrowconv.Lease, categories map[int]arrowconv.Categories) ([]arrow.RecordBatch, error) {
	record, err := (&arrowconv.Exporter{Turn: int(s.turns.Add(1) - 1), Lease: lease, Categories: categories}).Record(x, a, s.schema)
	switch {
	case !errors.Is(err, arrowconv.ErrOverflow):
		return []arrow.RecordBatch{record}, err
	case len(categories) > 0: // they may leave no index for other values
		return s.records(x, a, lease, nil)
	case a.Len() <= 1:
		return nil, err
	}
	first, err := s.records(x, array.Select(a, array.Range(0, a.Len()/2)), lease, nil)
	if err != nil {
		return nil, err
	}
	second, err := s.records(x, array.Select(a, array.Range(a.Len()/2, a.Len())), lease, nil)
	return slices.Concat(first, second), err
}
