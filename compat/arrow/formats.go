package arrow

import (
	"bufio"
	"context"
	"io"

	arrowarray "github.com/apache/arrow-go/v18/arrow/array"

	"github.com/vortex/vortex/registry"
)

// Plugin returns the file formats "arrow", an IPC file, and "arrows", an IPC stream. Either reads both.
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name: "arrow",
		FormatReaders: []registry.FormatReader{
			{Name: "arrow", Extensions: []string{"feather"}, Read: readFile},
			{Name: "arrows", Read: readStream},
		},
		FormatWriters: []registry.FormatWriter{
			{Name: "arrow", Extensions: []string{"feather"}, Write: writeWith(WriteIPCFile)},
			{Name: "arrows", Write: writeWith(WriteIPCStream)},
		},
	}
}

func readFile(ctx context.Context, in registry.FormatInput) (*registry.Contents, error) {
	section, err := in.Section()
	if err != nil {
		return nil, err
	}
	records, err := ReadIPCFile(section, section.Size())
	if err != nil {
		return nil, err
	}
	return ToContents(ctx, in.Registry, records)
}

func readStream(ctx context.Context, in registry.FormatInput) (*registry.Contents, error) {
	r, err := in.Open()
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewReader(r)
	// A file is a stream between a magic number and a footer.
	if start, _ := buffered.Peek(len(fileMagic)); string(start) == fileMagic {
		_, _ = buffered.Discard(len(fileMagic))
	}
	records, err := ReadIPCStream(buffered)
	if err != nil {
		return nil, err
	}
	return ToContents(ctx, in.Registry, records)
}

func writeWith(
	write func(context.Context, io.Writer, arrowarray.RecordReader) error,
) func(context.Context, registry.FormatOutput, *registry.Contents) error {
	return func(ctx context.Context, out registry.FormatOutput, contents *registry.Contents) error {
		records, err := FromContents(ctx, out.Registry, contents, Recycle())
		if err != nil {
			return err
		}
		defer records.Release()
		return write(ctx, out, records)
	}
}
