package reader

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/vortex/vortex/format"
)

// Source is bytes that can be read by range, from many goroutines at once.
type Source interface {
	// ReadRange fills p from the given offset, or returns an error.
	ReadRange(ctx context.Context, p []byte, offset int64) error
	Size() int64
}

// TunedSource is a source that knows how it is best read.
type TunedSource interface {
	Source
	IO() IOSettings
}

// IOSettings says how to trade reads against bytes.
type IOSettings struct {
	// Gap is the most unwanted bytes to read in order to make two reads one.
	Gap int
	// MaxRead is the size at which reads are no longer merged. Without Ahead, a segment of megabytes may also be read in
	// pieces, none smaller than this.
	MaxRead int
	// Ahead is how many bytes a scan may fetch before it needs them. Zero fetches on demand.
	Ahead int
	// Concurrency is how many reads may be under way while fetching ahead.
	Concurrency int
	// Tail is how much of the end of a file the first read takes. It is at least 64 KiB.
	Tail int
}

// Disk returns the settings for a local file, where a read costs little. They are the default.
func Disk() IOSettings { return IOSettings{Gap: 1 << 10, MaxRead: 128 << 10} }

// Network returns the settings for an object store, where each read costs a round trip.
func Network() IOSettings {
	return IOSettings{Gap: 128 << 10, MaxRead: 8 << 20, Ahead: 64 << 20, Concurrency: 16, Tail: 256 << 10}
}

// ReaderAt returns the first size bytes of r as a source.
func ReaderAt(r io.ReaderAt, size int64) Source { return readerAt{r, size} } //nolint:revive // It is named for io.ReaderAt.

type readerAt struct {
	r    io.ReaderAt
	size int64
}

func (s readerAt) Size() int64 { return s.size }

func (s readerAt) ReadRange(_ context.Context, p []byte, offset int64) error {
	n, err := s.r.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case err == nil || errors.Is(err, io.EOF):
		return fmt.Errorf("the file ends at byte %d, though it had %d: %w", offset+int64(n), s.size, io.ErrUnexpectedEOF)
	}
	return err
}

// Bytes returns data as a source that is read without copying. Arrays read from it may
// share its memory, which must not change.
func Bytes(data []byte) Source { return memory(data) }

type memory []byte

func (m memory) Size() int64 { return int64(len(m)) }

func (m memory) ReadRange(_ context.Context, p []byte, offset int64) error {
	copy(p, m[offset:])
	return nil
}

// ioError files a source's failure as a [format.ErrIO], unless it is the caller's doing.
func ioError(ctx context.Context, err error) error {
	if err == nil || errors.Is(err, format.ErrIO) {
		return err
	}
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return ctx.Err()
	}
	return fmt.Errorf("%w: %w", format.ErrIO, err)
}
