package convert

import (
	"bufio"
	"context"
	"io"

	"github.com/vortex/vortex/reader"
)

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
			return 0, err
		}
		return len(p), nil
	}), 0, source.Size())
}

// tunedSection is a section that says how its source is best read.
type tunedSection struct {
	*io.SectionReader
	source reader.Source
}

func (s tunedSection) IO() reader.IOSettings {
	if tuned, ok := s.source.(reader.TunedSource); ok {
		return tuned.IO()
	}
	return reader.Disk()
}

// sequential reads a source from its start, in pieces that suit it.
func sequential(ctx context.Context, source reader.Source) io.Reader {
	all := tunedSection{section(ctx, source), source}
	return bufio.NewReaderSize(all, all.IO().MaxRead)
}
