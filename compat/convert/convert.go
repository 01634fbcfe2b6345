// Package convert turns a table in one format into another: Vortex files and streams,
// Parquet, Arrow IPC, CSV, TSV and JSON Lines, in memory that does not grow with the table.
//
// [File] does it in one call. [Open] and [Input.Write] do it between any source and writer.
// Vortex becomes Vortex without passing through Arrow, so it keeps its metadata and its
// extension types, known or not.
package convert

import (
	"context"
	"fmt"
	"os"

	"github.com/vortex/vortex/compat/text"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/support/atomicfile"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

// Options tune a conversion. The zero value is ready for use.
type Options struct {
	// Registry has the plugins. The default is plugins.Default.
	Registry *registry.Registry
	// Read applies to Vortex input.
	Read []reader.Option
	// Write applies to Vortex output.
	Write []writer.Option
	// NoCompress writes Vortex output with the arrays in the form in which they were read.
	NoCompress bool
	// ReadText and WriteText apply to CSV, TSV and JSON Lines.
	ReadText  text.ReadOptions
	WriteText text.WriteOptions
	// Note, if set, hears the notes of [text.Reader.Notes].
	Note func(string)
}

func (o Options) withDefaults() Options {
	if o.Registry == nil {
		o.Registry = plugins.Default()
	}
	if o.Note == nil {
		o.Note = func(string) {}
	}
	return o
}

func (o Options) readerOptions() []reader.Option {
	return append([]reader.Option{reader.Registry(o.Registry)}, o.Read...)
}

func (o Options) writerOptions() []writer.Option {
	options := append([]writer.Option{writer.Registry(o.Registry)}, o.Write...)
	if o.NoCompress {
		options = append(options, writer.NoCompress())
	}
	return options
}

// File converts the file at the path in to one at the path out, going by their
// extensions. The output appears whole or not at all, and replaces any that is there.
func File(ctx context.Context, in, out string, o Options) error {
	from, err := FormatOf(in)
	if err != nil {
		return err
	}
	to, err := FormatOf(out)
	if err != nil {
		return err
	}
	file, err := os.Open(in)
	if err != nil {
		return ioError(err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return ioError(err)
	}
	if existing, err := os.Stat(out); err == nil && os.SameFile(info, existing) {
		return format.Invalidf("%s and %s are the same file", in, out)
	}
	input, err := Open(ctx, reader.ReaderAt(file, info.Size()), from, o)
	if err != nil {
		return fmt.Errorf("%s: %w", in, err)
	}
	output, err := atomicfile.Create(out)
	if err != nil {
		return ioError(err)
	}
	defer output.Discard()
	if err := input.Write(ctx, output, to); err != nil {
		return err
	}
	return ioError(output.Commit())
}

func ioError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", format.ErrIO, err)
}
