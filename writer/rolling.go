package writer

import (
	"context"
	"errors"
	"io"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/support/safely"
)

// Rolling writes rows to a series of files, and begins the next when one has reached a size.
// It serves one goroutine at a time. After any failure, every call returns the same error;
// the files that were finished before it remain.
//
// A file's size is known only when it is closed, so it is foreseen from how well the rows
// before compressed. Files come out near the size, on either side, and not exactly at it.
type Rolling struct {
	size   int64
	create func(part int) (*Writer, error)

	current *Writer // nil between files
	files   []Summary
	err     error
	// decoded is the size of the current file's rows, and ratio the bytes of file to expect for each of theirs.
	decoded, ratio float64
	// sample is a trial file of the first rows, which gives the first ratio.
	sample *Writer
}

// NewRolling returns a writer of files of about size bytes. It calls create for each, counting
// from 0, and for the first at once: with no rows, there is one empty file.
func NewRolling(size int64, create func(part int) (*Writer, error)) (*Rolling, error) {
	if size <= 0 {
		return nil, format.Invalidf("cannot roll to a new file every %d bytes", size)
	}
	first, err := create(0)
	if err != nil {
		return nil, err
	}
	sample, err := first.twin(io.Discard)
	if err != nil {
		first.Abort()
		return nil, err
	}
	return &Rolling{size: size, create: create, current: first, sample: sample}, nil
}

// twin returns a writer like w, to another output.
func (w *Writer) twin(out io.Writer) (*Writer, error) {
	return newWriter(context.WithoutCancel(w.x.Context()), out, w.dt, w.plan)
}

// Write appends the rows of a, as [Writer.Write] does. They may go to several files.
func (r *Rolling) Write(a array.Array) error {
	for start := 0; r.err == nil && start < a.Len(); {
		var n int
		r.fail(safely.Do(func() (err error) {
			n, err = r.writeSome(array.Select(a, array.Range(start, a.Len())))
			return err
		}))
		start += n
	}
	return r.err
}

// writeSome writes the first rows of a, few enough to make a small part of a file, and returns how many.
func (r *Rolling) writeSome(a array.Array) (n int, err error) {
	if r.current == nil {
		if r.current, err = r.create(len(r.files)); err != nil {
			return 0, err
		}
	}
	w := r.current
	x := w.x.Fork()
	defer x.Release()
	n = min(a.Len(), w.settings.ZoneRows)
	piece, size, err := decodeFirst(x, a, n)
	for n > 1 && (errors.Is(err, format.ErrLimit) || err == nil && r.tooLarge(size)) {
		n /= 2
		if err == nil {
			piece, size, err = decodeFirst(x, piece, n)
		} else {
			piece, size, err = decodeFirst(x, a, n)
		}
	}
	if err != nil {
		return 0, err
	}
	if w.plan.verbatim {
		piece = array.Select(a, array.Range(0, n))
	}
	if err := w.Write(piece); err != nil {
		return 0, err
	}
	r.decoded += float64(size)
	if err := r.learn(piece); err != nil {
		return 0, err
	}
	if max(int64(r.decoded*r.ratio), w.BytesWritten()+w.BytesBuffered()) >= r.size {
		return n, r.finishFile()
	}
	return n, nil
}

func decodeFirst(x *array.Exec, a array.Array, n int) (piece array.Array, size int, err error) {
	if piece, err = array.DecodeAll(x, array.Select(a, array.Range(0, n))); err == nil {
		size, err = array.Size(x, piece)
	}
	return piece, size, err
}

// tooLarge reports whether a piece of that decoded size could take a file well past its size.
func (r *Rolling) tooLarge(decoded int) bool {
	ratio := r.ratio
	if r.sample != nil {
		ratio = 1
	}
	const leastBytes = 4 << 10 // about what a footer takes
	return float64(decoded)*ratio > float64(max(r.size/8, leastBytes))
}

// learn adds a piece to the sample, and takes the ratio from that before the first file could be full.
func (r *Rolling) learn(piece array.Array) error {
	const mostBytes = 16 << 20
	if r.sample == nil {
		return nil
	}
	if err := r.sample.Write(piece); err != nil || r.decoded < float64(min(r.size, mostBytes)) {
		return err
	}
	err := r.sample.Close()
	r.ratio, r.sample = float64(r.sample.Summary().Bytes)/r.decoded, nil
	return err
}

func (r *Rolling) finishFile() error {
	w := r.current
	if err := w.Close(); err != nil {
		return err
	}
	r.dropSample()
	r.files = append(r.files, w.Summary())
	r.current, r.decoded, r.ratio = nil, 0, float64(w.Summary().Bytes)/max(1, r.decoded)
	return nil
}

func (r *Rolling) dropSample() {
	if r.sample != nil {
		r.sample.Abort()
		r.sample = nil
	}
}

func (r *Rolling) fail(err error) {
	if err == nil || r.err != nil {
		return
	}
	if r.err = err; r.current != nil {
		r.current.Abort()
	}
	r.dropSample()
}

var errRollingClosed = format.Invalidf("the writer is closed")

// Close finishes the last file.
func (r *Rolling) Close() error {
	if r.err == nil && r.current != nil {
		r.fail(r.finishFile())
	}
	if r.fail(errRollingClosed); errors.Is(r.err, errRollingClosed) {
		return nil
	}
	return r.err
}

// Abort gives up the file that is being written, if any. It is safe to defer.
func (r *Rolling) Abort() { r.fail(format.Invalidf("the writer was aborted")) }

// Files describes those that have been finished, in order.
func (r *Rolling) Files() []Summary { return r.files }
