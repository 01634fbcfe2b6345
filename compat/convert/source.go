package convert

import (
	"bufio"
	"context"
	"io"
	"os"

	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
)

// Source is a file for [OpenAll].
type Source struct {
	// Name stands for the file in errors and notes, if there are several.
	Name   string
	Format Format
	// Open returns the file's bytes. It is called once.
	Open func(ctx context.Context) (reader.Source, error)
	// Pipe, in place of Open, is bytes that can be read only once. They are copied to a
	// temporary file if the format has to go back to them.
	Pipe io.Reader
	// Constants are further columns, as for a [reader.Part].
	Constants scalar.Scalar
}

// sourceBytes gives the bytes of a source in the way that its format asks for them.
type sourceBytes struct {
	Source
	// stored is nil for a pipe that has not been copied.
	stored  reader.Source
	cleanup *cleanup
}

func (s *sourceBytes) load(ctx context.Context, rereads bool) (err error) {
	switch {
	case s.stored != nil:
	case s.Pipe == nil:
		s.stored, err = s.Open(ctx)
	case rereads:
		s.stored, err = s.cleanup.store(func(w io.Writer) error { return copyAll(ctx, w, s.Pipe) })
	}
	return err
}

// sequential returns the decompressed bytes from their start.
func (s *sourceBytes) sequential(ctx context.Context, rereads bool) (io.Reader, error) {
	if err := s.load(ctx, rereads); err != nil {
		return nil, err
	}
	_, suffix := s.Format.split()
	if s.stored == nil {
		return decompress(s.Pipe, suffix)
	}
	return decompress(sequential(ctx, s.stored), suffix)
}

// random returns the decompressed bytes, to be read in any order.
func (s *sourceBytes) random(ctx context.Context) (reader.Source, error) {
	if s.Format == s.Format.Plain() {
		err := s.load(ctx, true)
		return s.stored, err
	}
	r, err := s.sequential(ctx, false)
	if err != nil {
		return nil, err
	}
	s.stored, err = s.cleanup.store(func(w io.Writer) error { return copyAll(ctx, w, r) })
	s.Format = s.Format.Plain()
	return s.stored, err
}

func (s *sourceBytes) input(ctx context.Context, r registry.FormatReader, o Options) (registry.FormatInput, error) {
	err := s.load(ctx, false)
	return registry.FormatInput{
		Name: s.Name,
		Open: func() (io.Reader, error) { return s.sequential(ctx, r.Rereads) },
		Section: func() (*io.SectionReader, error) {
			source, err := s.random(ctx)
			if err != nil {
				return nil, err
			}
			return section(ctx, source), nil
		},
		Remote:   tuningOf(s.stored).Ahead > 0,
		Registry: o.Registry,
		Note:     o.Note,
	}, err
}

func copyAll(ctx context.Context, w io.Writer, r io.Reader) error {
	const step = 4 << 20
	for ctx.Err() == nil {
		if n, err := io.Copy(w, io.LimitReader(r, step)); err != nil || n < step {
			return ioError(err)
		}
	}
	return ctx.Err()
}

// cleanup is what has to be done once an input is no longer needed.
type cleanup []func()

func (c *cleanup) add(f func()) {
	if f != nil {
		*c = append(*c, f)
	}
}

func (c *cleanup) run() {
	for len(*c) > 0 {
		last := (*c)[len(*c)-1]
		*c = (*c)[:len(*c)-1]
		last()
	}
}

// store returns a temporary file of what write writes.
func (c *cleanup) store(write func(io.Writer) error) (reader.Source, error) {
	file, err := os.CreateTemp("", "vortex-*")
	if err != nil {
		return nil, ioError(err)
	}
	// Where an open file can be removed, even a process that is killed leaves nothing.
	removed := os.Remove(file.Name()) == nil
	c.add(func() {
		_ = file.Close()
		if !removed {
			_ = os.Remove(file.Name())
		}
	})
	if err := write(file); err != nil {
		return nil, err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	return reader.ReaderAt(file, size), ioError(err)
}

// readAt is a function as an io.ReaderAt.
type readAt func(p []byte, offset int64) (int, error)

func (f readAt) ReadAt(p []byte, offset int64) (int, error) { return f(p, offset) }

// section returns all of a source for the libraries that take no context.
func section(ctx context.Context, source reader.Source) *io.SectionReader {
	return io.NewSectionReader(readAt(func(p []byte, offset int64) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		if err := source.ReadRange(ctx, p, offset); err != nil {
			return 0, ioError(err)
		}
		return len(p), nil
	}), 0, source.Size())
}

func tuningOf(source reader.Source) reader.IOSettings {
	if tuned, ok := source.(reader.TunedSource); ok {
		return tuned.IO()
	}
	return reader.Disk()
}

// sequential reads a source from its start, in pieces that suit it.
func sequential(ctx context.Context, source reader.Source) io.Reader {
	return bufio.NewReaderSize(section(ctx, source), int(min(int64(tuningOf(source).MaxRead), source.Size())))
}
