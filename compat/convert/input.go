package convert

import (
	"context"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
)

// Scanner is Vortex data that can be scanned, as a [reader.File] or a [reader.Stream] can.
type Scanner interface {
	ScanDType(options ...reader.ScanOption) (dtype.DType, error)
	Scan(ctx context.Context, options ...reader.ScanOption) iter.Seq2[*reader.Batch, error]
}

// Input is a table on its way to another format. It can be read once.
type Input struct {
	options   Options
	dt        dtype.DType
	scanner   Scanner
	selection []reader.ScanOption
	// batches, if set, are the scanner's rows as they come, for when nothing is selected.
	batches  iter.Seq2[array.Array, error]
	metadata map[string][]byte
	cleanup  *cleanup
	// secret has the columns that come from encrypted ones, if the scanner no longer knows.
	secret []reader.EncryptedColumn
	// again, if set, opens the input anew with types that are no guess.
	again func(context.Context) (*Input, error)
}

// FromScan returns the rows of Vortex data that the selection chooses.
func FromScan(scanner Scanner, o Options, selection ...reader.ScanOption) (*Input, error) {
	in := &Input{options: o.withDefaults(), scanner: scanner, cleanup: new(cleanup)}
	return in.Select(selection...)
}

// FromContents returns the rows of a table that is held or computed by the caller.
func FromContents(contents *registry.Contents, o Options) *Input {
	in := &Input{options: o.withDefaults(), dt: contents.DType, metadata: contents.Metadata, cleanup: new(cleanup)}
	in.cleanup.add(contents.Close)
	in.scanner = reader.FromArrays(in.dt, contents.Batches, in.options.readerOptions()...)
	in.batches = func(yield func(array.Array, error) bool) {
		for a, err := range contents.Batches {
			if err == nil && !a.DType().Equal(contents.DType) {
				err = fmt.Errorf("%w: a format gave an array of %s among those of %s", format.ErrPlugin, a.DType(), contents.DType)
			}
			if !yield(a, err) || err != nil {
				return
			}
			if contents.Recycle != nil {
				contents.Recycle()
			}
		}
	}
	return in
}

// DType returns the type of the rows.
func (in *Input) DType() dtype.DType { return in.dt }

// Select returns the input as it is with more options for its scan. Use the result in its place.
func (in *Input) Select(selection ...reader.ScanOption) (*Input, error) {
	selected := *in
	selected.selection = slices.Concat(in.selection, selection)
	var err error
	if selected.dt, err = in.scanner.ScanDType(selected.selection...); err != nil {
		return nil, err
	}
	return &selected, nil
}

// Scanner returns the rows as they are before any selection. It is a [reader.Table] if the input is Vortex files.
func (in *Input) Scanner() Scanner { return in.scanner }

// Stored returns the input with a scanner that is a [reader.Table], which knows its rows and can
// be scanned again and at any row. Other input than Vortex files is first converted to a temporary one.
func (in *Input) Stored(ctx context.Context) (*Input, error) {
	if _, ok := in.scanner.(reader.Table); ok {
		return in, nil
	}
	whole := *in
	whole.selection = nil
	sealing, unsealing := temporaryKey(in.secret)
	whole.options.Write, whole.options.NoCompress = append(everyEdition(in.options.Registry), sealing...), false
	var err error
	if whole.dt, err = in.scanner.ScanDType(); err != nil {
		return nil, err
	}
	source, err := in.cleanup.store(func(w io.Writer) error { return whole.writeFile(ctx, w) })
	if err != nil {
		return nil, err
	}
	stored := *in
	stored.batches = nil
	if stored.scanner, err = reader.New(ctx, source, reader.Registry(in.options.Registry), unsealing); err != nil {
		return nil, err
	}
	return &stored, nil
}

// Close removes temporary files, and frees what the readers hold. [Input.Write] calls it too.
func (in *Input) Close() { in.cleanup.run() }

// Metadata returns the entries that go with the rows: all those of one Vortex file, and otherwise the Arrow schema.
func (in *Input) Metadata(ctx context.Context) (map[string][]byte, error) {
	file, ok := in.scanner.(*reader.File)
	if !ok {
		return in.schemaEntry(ctx)
	}
	metadata := map[string][]byte{}
	for _, key := range file.MetadataKeys() {
		var err error
		if metadata[key], err = file.Metadata(ctx, key); err != nil {
			return nil, err
		}
	}
	return metadata, nil
}

func (in *Input) schemaEntry(ctx context.Context) (map[string][]byte, error) {
	table, ok := in.scanner.(reader.Table)
	if !ok {
		return in.metadata, nil
	}
	entry, err := table.Metadata(ctx, container.ArrowSchemaKey)
	if entry == nil {
		return nil, err
	}
	return map[string][]byte{container.ArrowSchemaKey: entry}, err
}

// Batches yields the selected rows, in any encoding. Each batch is valid until the next.
// The options tune the scan, and choose neither rows nor columns.
func (in *Input) Batches(ctx context.Context, options ...reader.ScanOption) iter.Seq2[array.Array, error] {
	if in.batches == nil || len(in.selection) > 0 {
		return in.scan(ctx, options, (*reader.Batch).Release)
	}
	return mapped(in.batches, func(a array.Array) (array.Array, error) { return a, ctx.Err() })
}

// kept yields the selected rows in batches that stay valid.
func (in *Input) kept(ctx context.Context) iter.Seq2[array.Array, error] {
	return in.scan(ctx, nil, func(*reader.Batch) {})
}

func (in *Input) scan(ctx context.Context, options []reader.ScanOption, done func(*reader.Batch)) iter.Seq2[array.Array, error] {
	return func(yield func(array.Array, error) bool) {
		for batch, err := range in.scanner.Scan(ctx, slices.Concat(options, in.selection)...) {
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(batch.Array, nil) {
				return
			}
			done(batch)
		}
	}
}

// each calls use on the rows in turn, which must keep no part of them. The options apply to a scan.
func (in *Input) each(ctx context.Context, use func(array.Array) error, options ...reader.ScanOption) error {
	for a, err := range in.Batches(ctx, options...) {
		if err == nil {
			err = use(a)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// mapped yields what f makes of each array, up to the first error.
func mapped(arrays iter.Seq2[array.Array, error], f func(array.Array) (array.Array, error)) iter.Seq2[array.Array, error] {
	return func(yield func(array.Array, error) bool) {
		for a, err := range arrays {
			if err == nil {
				a, err = f(a)
			}
			if !yield(a, err) || err != nil {
				return
			}
		}
	}
}
