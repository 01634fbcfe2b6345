package convert

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

// Write writes the rows to w in the given format, and closes the input. It does not close w.
// If reading fails, a format without a footer has every row up to there.
func (in *Input) Write(ctx context.Context, w io.Writer, f Format) error {
	defer in.Close()
	return in.write(ctx, w, f)
}

// Save is [Input.Write] to a file that appears whole or not at all. It makes text.ReadOptions.OnePass
// safe where nothing is selected: if the guess fails, it discards the file, and creates it again.
func (in *Input) Save(ctx context.Context, create func() (writer.Destination, error), f Format) error {
	defer in.Close()
	err := in.save(ctx, create, f)
	// The writer too may have refused a type that was only a guess.
	if err == nil || in.again == nil || ctx.Err() != nil || errors.Is(err, format.ErrIO) || errors.Is(err, fs.ErrExist) {
		return err
	}
	sure, err := in.again(ctx)
	if err == nil {
		sure, err = sure.Select(in.selection...)
	}
	if err != nil {
		return err
	}
	return sure.save(ctx, create, f)
}

func (in *Input) save(ctx context.Context, create func() (writer.Destination, error), f Format) error {
	file, err := create()
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := cmp.Or(in.write(ctx, file, f), ctx.Err()); err != nil {
		return err
	}
	return ioError(file.Commit())
}

func (in *Input) write(ctx context.Context, w io.Writer, f Format) error {
	in, err := in.protected(ctx, f)
	if err != nil {
		return err
	}
	plain, suffix := f.split()
	buffered := bufio.NewWriterSize(w, 64<<10)
	compressed, err := compress(buffered, suffix)
	if err != nil {
		return err
	}
	switch plain {
	case Vortex:
		err = in.writeFile(ctx, compressed)
	case VortexStream:
		err = in.writeStream(ctx, compressed)
	default:
		err = in.writeForeign(ctx, compressed, plain)
	}
	if err == nil {
		err = ioError(compressed.Close())
	}
	return cmp.Or(err, ioError(buffered.Flush()))
}

func (in *Input) writeForeign(ctx context.Context, w io.Writer, f Format) error {
	out, ok := in.options.formatWriter(f)
	if !ok {
		return format.Unsupportedf("writing the format %q", f)
	}
	metadata, err := in.Metadata(ctx)
	if err != nil {
		return err
	}
	// Writing is slower than scanning, so small batches cost no time, and those that wait take less memory.
	const batchBytes, fewestRows, mostRows = 2 << 20, 256, 32 << 10
	batchRows := min(max(batchBytes/rowBytes(in.dt)&^(fewestRows-1), fewestRows), mostRows)
	contents := &registry.Contents{DType: in.dt, Batches: in.Batches(ctx, reader.BatchRows(batchRows)), Metadata: metadata}
	return safely.Do(func() error {
		return out.Write(ctx, registry.FormatOutput{Writer: w, Registry: in.options.Registry, Note: in.options.Note}, contents)
	})
}

// rowBytes returns about what a value takes in Arrow.
func rowBytes(dt dtype.DType) int {
	const ofVariableSize, plenty = 16, 1 << 20
	dt, size := dt.Storage(), 0
	switch {
	case dt.Kind() == dtype.KindFixedSizeList:
		size = min(dt.ListSize(), plenty>>10) * rowBytes(dt.Elem())
	case dt.Kind() != dtype.KindStruct:
		size = cmp.Or(dt.Width(), ofVariableSize)
	}
	for _, f := range dt.Fields() {
		size = min(size+rowBytes(f.DType), plenty)
	}
	return min(max(size, 1), plenty)
}

func (in *Input) writeStream(ctx context.Context, w io.Writer) error {
	out, err := writer.NewStream(ctx, w, in.dt, in.options.writerOptions()...)
	if err != nil {
		return err
	}
	if in.options.NoCompress {
		return in.each(ctx, out.Write, reader.Encoded())
	}
	return in.each(ctx, out.Write)
}

func (in *Input) writeFile(ctx context.Context, w io.Writer) error {
	indexes := in.indexOptions(ctx, in.sharedIndexes(ctx), in.dt)
	out, err := writer.New(ctx, w, in.dt, append(indexes, in.fileOptions(ctx)...)...)
	if err != nil {
		return err
	}
	defer out.Abort()
	if err := in.copyMetadata(ctx, out); err != nil {
		return err
	}
	if err := in.writeRows(ctx, out); err != nil {
		return err
	}
	return out.Close()
}

func (in *Input) writeRows(ctx context.Context, out *writer.Writer) error {
	if !in.options.NoCompress {
		return in.each(ctx, out.Write)
	}
	if in.options.CopySegments {
		if copied, err := in.copySegments(ctx, out); copied {
			return err
		}
	}
	return in.writeAsRead(ctx, out, true)
}

// writeAsRead writes the arrays in the form in which they are stored. Alone says that out gets no other rows.
func (in *Input) writeAsRead(ctx context.Context, out *writer.Writer, alone bool) error {
	if _, isFile := in.scanner.(*reader.File); isFile && alone && len(in.selection) == 0 && hasColumns(in.dt) {
		return in.copyColumns(ctx, out)
	}
	return in.each(ctx, out.Write, reader.WholeChunks())
}

func hasColumns(dt dtype.DType) bool { return len(dt.Fields()) > 0 && !dt.Nullable() }

// copyColumns takes one column at a time, since each has chunks of its own, which must stay whole.
func (in *Input) copyColumns(ctx context.Context, out *writer.Writer) error {
	for i := range in.dt.Fields() {
		err := in.each(ctx, func(a array.Array) error {
			table, err := array.As[*array.Struct](array.NewExec(ctx, format.Limits{}), a, array.All(a))
			if err != nil {
				return err
			}
			return out.WriteColumn(i, table.Fields()[0])
		}, reader.Fields(i), reader.WholeChunks())
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *Input) copyMetadata(ctx context.Context, out *writer.Writer) error {
	metadata, err := in.Metadata(ctx)
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		if err := out.SetMetadata(key, metadata[key]); err != nil {
			return err
		}
	}
	return nil
}

// everyEdition returns the options of a temporary file, which only this program reads and which must hold any type.
func everyEdition(r *registry.Registry) []writer.Option {
	var families []string
	for _, p := range r.Plugins() {
		for _, edition := range p.Editions {
			families = append(families, edition.Family())
		}
	}
	slices.Sort(families)
	return []writer.Option{writer.Editions(slices.Compact(families)...), writer.NoChecksums()}
}
