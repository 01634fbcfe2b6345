// Package convert turns a table in one format into another: Vortex files and streams, Parquet,
// Arrow IPC, CSV, TSV, JSON and the formats of plugins, in memory that does not grow with the table.
//
// [File] does it in one call. Otherwise [OpenAll] makes an [Input] of any files, [Input.Select]
// chooses its rows and columns as a scan does, and [Input.Write] writes them.
package convert

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/vortex/vortex/compat/text"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/support/atomicfile"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

// Options tune a conversion. The zero value is ready for use.
type Options struct {
	// Registry has the plugins. Its file formats come before those built in. The default is plugins.Default.
	Registry *registry.Registry
	// Read applies to Vortex input.
	Read []reader.Option
	// Write applies to Vortex output.
	Write []writer.Option
	// NoCompress writes Vortex output with the arrays in the form in which they were read.
	NoCompress bool
	// CopySegments moves the stored segments of Vortex files into Vortex output where it can, with [writer.Writer.Copy].
	// They then keep their IDs and need no plugin. For one file of output it takes effect only with NoCompress.
	CopySegments bool
	// Decrypt allows values of an encrypted column, or computed from one, to be written in the clear. Without
	// it a Vortex file keeps them encrypted under the same key, and other output is refused.
	Decrypt bool
	// RequireEncrypted is [reader.RequireEncrypted] for input of any format.
	RequireEncrypted []string
	// ReadText and WriteText apply to CSV, TSV and JSON Lines.
	ReadText  text.ReadOptions
	WriteText text.WriteOptions
	// Cast gives other types to columns of the files that are opened, as [Input.Cast] does.
	Cast []dtype.Field
	// Note, if set, hears what the formats have to say, such as [text.Reader.Notes].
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
	return append([]reader.Option{reader.Registry(o.Registry), reader.RequireEncrypted(o.RequireEncrypted...)}, o.Read...)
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
	from, err := o.FormatOf(in)
	if err != nil {
		return err
	}
	to, err := o.FormatOf(out)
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
	o.ReadText.OnePass = true
	input, err := Open(ctx, reader.ReaderAt(file, info.Size()), from, o)
	if err != nil {
		return fmt.Errorf("%s: %w", in, err)
	}
	return input.Save(ctx, func() (writer.Destination, error) {
		output, err := atomicfile.Create(out)
		return output, ioError(err)
	}, to)
}

func ioError(err error) error {
	if err == nil || errors.Is(err, format.ErrIO) || errors.Is(err, format.ErrCorrupt) {
		return err
	}
	return fmt.Errorf("%w: %w", format.ErrIO, err)
}
