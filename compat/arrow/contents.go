package arrow

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/bridge/arrowconv"
	"github.com/vortex/vortex/registry"
)

// ToContents returns records as the contents of a file, with their schema under [SchemaKey], and
// takes over the reader. The batches share the records' memory, so if the reader reuses that,
// each is valid only until the next.
func ToContents(ctx context.Context, r *registry.Registry, records arrowarray.RecordReader) (*registry.Contents, error) {
	dt, err := FromSchema(r, records.Schema())
	if err != nil {
		records.Release()
		return nil, err
	}
	x := array.NewExec(ctx, format.Limits{})
	var seeds arrowconv.Exporter
	// The categories are those of the first dictionaries.
	started := false
	for hasDictionary(arrow.StructOf(records.Schema().Fields()...)) && records.Next() {
		if started = records.RecordBatch().NumRows() > 0; started {
			for i, column := range records.RecordBatch().Columns() {
				if hasDictionary(records.Schema().Field(i).Type) {
					seeds.Seed(x.Fork(), i, column, dt.Fields()[i].DType)
				}
			}
			break
		}
	}
	entry, err := marshalEntry(records.Schema(), seeds.Categories)
	if err != nil {
		records.Release()
		return nil, err
	}
	out := importer{x: x, dt: dt}
	batches := func(yield func(array.Array, error) bool) {
		out.use = func(a array.Array) error {
			if !yield(a, nil) {
				return errStopped
			}
			return nil
		}
		var err error
		if started {
			err = out.record(records.RecordBatch())
		}
		if err == nil {
			err = arrowconv.Each(ctx, records, out.record)
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
	return &registry.Contents{
		DType: dt, Batches: batches, Metadata: map[string][]byte{SchemaKey: entry},
		Recycle: out.recycle, Close: sync.OnceFunc(records.Release),
	}, nil
}

var errStopped = errors.New("the caller has stopped")

// importer cuts records into arrays.
type importer struct {
	x   *array.Exec
	dt  dtype.DType
	use func(array.Array) error
	// latest has the memory of the array that is in use.
	latest *array.Exec
	done   int64
}

func (im *importer) recycle() { im.latest.Release() }

func (im *importer) record(record arrow.RecordBatch) error {
	step := 32 << 10 // rows at a time, so that what they import to stays in cache
	if hasDictionary(arrow.StructOf(record.Schema().Fields()...)) {
		step = 1 << 20 // each step imports the dictionary anew
	}
	for start, n := 0, int(record.NumRows()); start < n; start += step {
		if err := im.rows(record, start, min(n, start+step)); err != nil {
			return err
		}
	}
	return nil
}

// rows halves the rows for as long as they are too much for one array.
func (im *importer) rows(record arrow.RecordBatch, start, end int) error {
	im.latest = im.x.Fork()
	table, err := arrowconv.ImportRecord(im.latest, record, start, end, im.dt)
	if err == nil {
		im.done += int64(end - start)
		return im.use(table)
	}
	if middle := start + (end-start)/2; errors.Is(err, format.ErrLimit) && middle > start {
		if err := im.rows(record, start, middle); err != nil {
			return err
		}
		return im.rows(record, middle, end)
	}
	if im.done > 0 {
		err = fmt.Errorf("%w (counting from row %d)", err, im.done)
	}
	return err
}

// FromContents returns the contents of a file as records, in the schema under [SchemaKey] if there is one.
// A record shares the memory of its batch. Of the options, [PlainTypes] and [Recycle] apply.
func FromContents(ctx context.Context, r *registry.Registry, contents *registry.Contents, options ...ScanOption) (arrowarray.RecordReader, error) {
	x := array.NewExec(ctx, format.Limits{})
	var s scan
	for _, option := range options {
		option(&s)
	}
	var stored []byte
	if !s.plain {
		stored = contents.Metadata[SchemaKey]
	}
	var err error
	if s.schema, s.categories, err = parseEntry(stored).restore(x, orDefault(r), contents.DType); err != nil {
		return nil, err
	}
	return arrowconv.NewRecords(s.schema, func(yield func(arrow.RecordBatch, error) bool) {
		for a, err := range contents.Batches {
			var out exported
			memory := x.Fork()
			if err == nil {
				out, err = s.exportBatch(memory, a)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if out.lease != nil {
				out.lease.OnEnd(memory.Release)
			}
			for _, record := range out.records {
				if !yield(record, nil) {
					return
				}
			}
		}
	}), nil
}
