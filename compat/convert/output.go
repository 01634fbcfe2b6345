package convert

import (
	"bufio"
	"cmp"
	"context"
	"io"

	arrowarray "github.com/apache/arrow-go/v18/arrow/array"

	vxarrow "github.com/vortex/vortex/compat/arrow"
	"github.com/vortex/vortex/compat/parquet"
	"github.com/vortex/vortex/compat/text"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// Write writes the rows to w in the given format. It does not close w.
func (in *Input) Write(ctx context.Context, w io.Writer, f Format) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	var err error
	switch f {
	case Vortex:
		err = in.writeFile(ctx, buffered)
	case VortexStream:
		err = in.writeStream(ctx, buffered)
	case Parquet:
		// One worker keeps ahead of Parquet's writer, and more would only fill memory.
		err = in.writeRecords(ctx, buffered, parquet.Write, reader.Concurrency(1))
	case Arrow:
		err = in.writeRecords(ctx, buffered, vxarrow.WriteIPCFile)
	case ArrowStream:
		err = in.writeRecords(ctx, buffered, vxarrow.WriteIPCStream)
	case CSV, TSV, JSONLines, Table:
		err = in.writeText(ctx, buffered, text.Format(f))
	default:
		err = format.Unsupportedf("writing the format %q", f)
	}
	if err != nil {
		return err
	}
	return ioError(buffered.Flush())
}

func (in *Input) writeRecords(
	ctx context.Context, w io.Writer, write func(context.Context, io.Writer, arrowarray.RecordReader) error, options ...reader.ScanOption,
) error {
	// Writing is slower than scanning, so small batches cost no time, and those that wait take less memory.
	const batchBytes, fewestRows, mostRows = 2 << 20, 256, 32 << 10
	batchRows := min(max(batchBytes/rowBytes(in.dt)&^(fewestRows-1), fewestRows), mostRows)
	records, err := in.Records(ctx, vxarrow.Recycle(), vxarrow.Select(append(options, reader.BatchRows(batchRows))...))
	if err != nil {
		return err
	}
	defer records.Release()
	return write(ctx, w, records)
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

func (in *Input) writeText(ctx context.Context, w io.Writer, f text.Format) error {
	out, err := text.NewWriter(ctx, w, f, in.dt, in.options.WriteText)
	if err != nil {
		return err
	}
	if err := in.each(ctx, out.Write); err != nil {
		return err
	}
	return out.Close()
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
	if in.records != nil {
		defer in.records.Release()
		return vxarrow.Write(ctx, w, in.records, vxarrow.Registry(in.options.Registry), vxarrow.With(in.options.writerOptions()...))
	}
	out, err := writer.New(ctx, w, in.dt, in.options.writerOptions()...)
	if err != nil {
		return err
	}
	defer out.Abort()
	file, isFile := in.scanner.(*reader.File)
	if isFile {
		if err := copyMetadata(ctx, out, file); err != nil {
			return err
		}
	}
	switch {
	case !in.options.NoCompress:
		err = in.each(ctx, out.Write)
	case isFile && len(in.selection) == 0 && hasColumns(in.dt):
		err = in.copyColumns(ctx, out)
	default:
		err = in.each(ctx, out.Write, reader.WholeChunks())
	}
	if err != nil {
		return err
	}
	return out.Close()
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

func copyMetadata(ctx context.Context, out *writer.Writer, file *reader.File) error {
	for _, key := range file.MetadataKeys() {
		value, err := file.Metadata(ctx, key)
		if err != nil {
			return err
		}
		if err := out.SetMetadata(key, value); err != nil {
			return err
		}
	}
	return nil
}
