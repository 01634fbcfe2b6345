package convert

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"

	vxarrow "github.com/vortex/vortex/compat/arrow"
	"github.com/vortex/vortex/compat/parquet"
	"github.com/vortex/vortex/compat/text"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/bridge/arrowconv"
	"github.com/vortex/vortex/reader"
)

// Scanner is Vortex data that can be scanned, as a [reader.File] or a [reader.Stream] can.
type Scanner interface {
	ScanDType(options ...reader.ScanOption) (dtype.DType, error)
	Scan(ctx context.Context, options ...reader.ScanOption) iter.Seq2[*reader.Batch, error]
}

// Input is a table on its way to another format. It can be read once.
type Input struct {
	options Options
	dt      dtype.DType
	// One of text, scanner and records holds the rows.
	text      *text.Reader
	scanner   Scanner
	selection []reader.ScanOption
	records   arrowarray.RecordReader
}

// Open starts reading a table of the given format.
func Open(ctx context.Context, source reader.Source, f Format, o Options) (*Input, error) {
	o = o.withDefaults()
	var records arrowarray.RecordReader
	var err error
	switch f {
	case Vortex, VortexStream:
		scanner, err := OpenScanner(ctx, source, f, o.readerOptions()...)
		if err != nil {
			return nil, err
		}
		return FromScan(scanner, o)
	case Parquet:
		records, err = parquet.Read(ctx, tunedSection{section(ctx, source), source}, source.Size())
	case Arrow, ArrowStream:
		records, err = vxarrow.ReadIPCFile(section(ctx, source), source.Size())
	case CSV, TSV, JSONLines:
		return openText(ctx, source, f, o)
	default:
		err = format.Unsupportedf("reading the format %q", f)
	}
	if err != nil {
		return nil, err
	}
	return FromRecords(records, o)
}

func openText(ctx context.Context, source reader.Source, f Format, o Options) (*Input, error) {
	rows, err := text.NewReader(ctx, section(ctx, source), text.Format(f), o.ReadText)
	if err != nil {
		return nil, err
	}
	for _, note := range rows.Notes() {
		o.Note(note)
	}
	return &Input{options: o, dt: rows.DType(), text: rows}, nil
}

// OpenScanner opens a source as a Vortex stream if f is [VortexStream], and otherwise as a Vortex file.
func OpenScanner(ctx context.Context, source reader.Source, f Format, options ...reader.Option) (Scanner, error) {
	if f == VortexStream {
		return reader.NewStream(sequential(ctx, source), options...)
	}
	file, err := reader.New(ctx, source, options...)
	if errors.Is(err, format.ErrNotVortex) && (f == CSV || f == TSV || f == JSONLines) {
		err = fmt.Errorf("%w; if it is .%s as its name says, run vortex convert", err, f)
	}
	if err != nil {
		return nil, err
	}
	return file, nil
}

// FromScan returns the rows of Vortex data that the selection chooses.
func FromScan(scanner Scanner, o Options, selection ...reader.ScanOption) (*Input, error) {
	dt, err := scanner.ScanDType(selection...)
	if err != nil {
		return nil, err
	}
	return &Input{options: o.withDefaults(), dt: dt, scanner: scanner, selection: slices.Clip(selection)}, nil
}

// FromRecords returns the rows of Arrow records. Reading them releases the reader.
func FromRecords(records arrowarray.RecordReader, o Options) (*Input, error) {
	o = o.withDefaults()
	dt, err := vxarrow.FromSchema(o.Registry, records.Schema())
	if err != nil {
		records.Release()
		return nil, err
	}
	return &Input{options: o, dt: dt, records: records}, nil
}

// DType returns the type of the rows.
func (in *Input) DType() dtype.DType { return in.dt }

// Records returns the rows as Arrow records. The options apply to a [reader.Table].
func (in *Input) Records(ctx context.Context, options ...vxarrow.ScanOption) (arrowarray.RecordReader, error) {
	if in.records != nil {
		return in.records, nil
	}
	if table, ok := in.scanner.(reader.Table); ok {
		return vxarrow.Scan(ctx, table, append([]vxarrow.ScanOption{vxarrow.Select(in.selection...)}, options...)...)
	}
	schema, err := vxarrow.ToSchema(in.dt)
	if err != nil {
		return nil, err
	}
	if in.text != nil {
		return in.textRecords(ctx, schema), nil
	}
	export := reader.Finish(func(x *array.Exec, a array.Array) (any, error) { return vxarrow.ToRecord(x, a, schema) })
	return arrowconv.NewRecords(schema, func(yield func(arrow.RecordBatch, error) bool) {
		for batch, err := range in.scanner.Scan(ctx, append(in.selection, export)...) {
			if err != nil {
				yield(nil, err)
				return
			}
			if record, _ := batch.Value.(arrow.RecordBatch); !yield(record, nil) {
				return
			}
		}
	}), nil
}

func (in *Input) textRecords(ctx context.Context, schema *arrow.Schema) arrowarray.RecordReader {
	return arrowconv.NewRecords(schema, func(yield func(arrow.RecordBatch, error) bool) {
		for a, err := range in.text.Batches(ctx) {
			var record arrow.RecordBatch
			if err == nil {
				record, err = vxarrow.ToRecord(array.NewExec(ctx, format.Limits{}), a, schema)
			}
			if !yield(record, err) || err != nil {
				return
			}
		}
	})
}

// each calls use on the rows in turn, which must keep no part of them. The options apply to a scan.
func (in *Input) each(ctx context.Context, use func(array.Array) error, options ...reader.ScanOption) error {
	switch {
	case in.records != nil:
		return in.eachRecord(ctx, use)
	case in.text != nil:
		return in.eachText(ctx, use)
	}
	for batch, err := range in.scanner.Scan(ctx, append(in.selection, options...)...) {
		if err != nil {
			return err
		}
		if err := use(batch.Array); err != nil {
			return err
		}
		batch.Release()
	}
	return nil
}

func (in *Input) eachText(ctx context.Context, use func(array.Array) error) error {
	for a, err := range in.text.Batches(ctx) {
		if err != nil {
			return err
		}
		if err := use(a); err != nil {
			return err
		}
	}
	return nil
}

func (in *Input) eachRecord(ctx context.Context, use func(array.Array) error) error {
	const step = 32 << 10
	defer in.records.Release()
	return arrowconv.Each(ctx, in.records, func(record arrow.RecordBatch) error {
		for start, n := 0, int(record.NumRows()); start < n; start += step {
			x := array.NewExec(ctx, format.Limits{})
			table, err := arrowconv.ImportRecord(x, record, start, min(n, start+step), in.dt)
			if err != nil {
				return err
			}
			if err := use(table); err != nil {
				return err
			}
			x.Release()
		}
		return nil
	})
}
