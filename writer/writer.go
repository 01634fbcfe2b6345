// Package writer writes Vortex files and streams.
//
// A [Writer] takes arrays of any size and encoding, cuts each column into chunks,
// compresses them in parallel and writes them out, holding back a bounded amount.
// Equal rows and options give equal bytes.
package writer

import (
	"context"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"sync/atomic"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/internal/file/retype"
	"github.com/vortex/vortex/internal/support/safely"
)

// Writer writes one file. It serves one goroutine at a time. After any failure, every
// call returns the same error. End it with [Writer.Close] or [Writer.Abort].
type Writer struct {
	plan     *plan
	settings layout.Settings
	// dt is the caller's dtype, and stored the same without the extension types that the editions lack.
	dt, stored dtype.DType

	x        *array.Exec // the root of the decoding of the caller's arrays
	cancel   context.CancelFunc
	pipeline *pipeline
	sink     *sink
	file     Destination

	// pieces are the rows that are finished. The next go through zoner into stack, which may be nil.
	pieces []piece
	zoner  zoner
	stack  *stack
	// columns are those of the stack, by pathKey, and opened counts all that there have been.
	columns   map[string]*column
	opened    int
	unapplied map[string]columnChoices
	// borrowed is the Exec with which the caller's memory is passing down the stack.
	borrowed      *array.Exec
	copiedLayouts map[*layout.Written]bool

	order    ordering
	metadata []container.Value
	appendix container.Appendix
	summary  Summary
	err      error
	ended    bool
	// busy is set during a call, and overlapped once another has come meanwhile.
	busy, overlapped atomic.Bool
	// flushRows passes on the Go values that a [Rows] holds back.
	flushRows func() error
}

// New returns a writer of rows of dt, usually a struct, to w. It writes nothing yet: a
// dtype or an option that cannot be honoured is refused here. Closing does not close w.
func New(ctx context.Context, w io.Writer, dt dtype.DType, opts ...Option) (*Writer, error) {
	p, err := newPlan(opts)
	if err != nil {
		return nil, err
	}
	return newWriter(ctx, w, dt, p)
}

func newWriter(ctx context.Context, w io.Writer, dt dtype.DType, p *plan) (*Writer, error) {
	ctx, cancel := context.WithCancel(ctx)
	fw := &Writer{
		plan: p, settings: p.settings(dt), dt: dt, stored: p.storedDType(dt), x: array.NewExec(ctx, p.limits), cancel: cancel,
		sink:          &sink{w: w, budget: p.bufferBytes / 6, checksums: !p.noChecksums},
		copiedLayouts: map[*layout.Written]bool{},
	}
	fw.flushRows = func() error { return nil }
	// What is being compressed is already in memory, and in proportion to the chunk size.
	fw.pipeline = newPipeline(array.NewExec(ctx, format.Limits{MaxBatchBytes: math.MaxInt, MaxDepth: p.limits.MaxDepth}), p, fw.sink)
	if err := fw.run(fw.start); err != nil {
		return nil, err
	}
	return fw, nil
}

func (w *Writer) start() error {
	if err := w.plan.admit(w.x, w.stored); err != nil {
		return err
	}
	p, err := w.plan.forDType(w.dt, w.stored)
	if err != nil {
		return err
	}
	w.plan, w.unapplied = p, maps.Clone(p.columns)
	if err := w.openStack(); err != nil {
		return err
	}
	if len(w.unapplied) > 0 {
		c := w.unapplied[slices.Min(slices.Collect(maps.Keys(w.unapplied)))]
		return format.Invalidf("%s was chosen for %q, which these layouts and editions do not store on its own", c.what, c.name)
	}
	return w.startOrder()
}

// DType returns the dtype of the rows.
func (w *Writer) DType() dtype.DType { return w.dt }

// errOverlap is the failure of a writer that two goroutines have used at once.
var errOverlap = format.Invalidf("a writer serves one goroutine at a time, and two have used this one at once")

// run does a step that calls into plugins, and gives up the file if it fails.
func (w *Writer) run(step func() error) error {
	if !w.busy.CompareAndSwap(false, true) {
		w.overlapped.Store(true)
		return errOverlap
	}
	defer w.busy.Store(false)
	if w.ended && w.err == nil {
		return errClosed
	}
	if w.err != nil {
		return w.err
	}
	err := w.x.Context().Err()
	if w.overlapped.Load() {
		err = errOverlap
	}
	if err == nil {
		err = safely.Do(step)
	}
	if named, ok := errors.AsType[*columnError](err); ok {
		err = named
	}
	if err != nil {
		w.err = err
		w.end()
	}
	return err
}

var errClosed = format.Invalidf("the writer is closed")

// Write appends the rows of a, which has the writer's dtype and any encoding. Nothing
// of a is in use once it returns. It blocks while the output is behind.
func (w *Writer) Write(a array.Array) error {
	return w.run(func() error {
		if !a.DType().Equal(w.dt) {
			return format.Invalidf("cannot write %s to a file of %s", a.DType(), w.dt)
		}
		if err := w.flushRows(); err != nil {
			return err
		}
		return w.accept(a)
	})
}

// WriteColumn appends values to column i alone, for a file of non-nullable structs.
// By Close, all columns must have as many rows. Do not mix it with [Writer.Write].
func (w *Writer) WriteColumn(i int, a array.Array) error {
	return w.run(func() error {
		if err := w.flushRows(); err != nil {
			return err
		}
		if err := w.openStack(); err != nil {
			return err
		}
		if err := w.order.bypass(); err != nil {
			return err
		}
		_, ok := w.stack.root.(layout.FieldWriter)
		if !ok || w.dt.Nullable() || i < 0 || i >= len(w.dt.Fields()) || w.zoner.seen > 0 {
			return format.Invalidf("cannot write column %d of %s on its own", i, w.dt)
		}
		if want := w.dt.Fields()[i]; !a.DType().Equal(want.DType) {
			return format.Invalidf("cannot write %s to column %q of %s", a.DType(), want.Name, want.DType)
		}
		dt := w.stored.Fields()[i].DType
		z := w.newZoner(dt, func(x *array.Exec, a array.Array) error { return w.stack.writeField(x, i, a) })
		if err := w.feed(a, dt, &z); err != nil {
			return err
		}
		return z.flush()
	})
}

// feedRows passes rows of the caller's dtype to the stages.
func (w *Writer) feedRows(a array.Array) error {
	if err := w.openStack(); err != nil {
		return err
	}
	return w.feed(a, w.stored, &w.zoner)
}

func (w *Writer) feed(a array.Array, stored dtype.DType, z *zoner) error {
	x := w.x.Fork()
	defer x.Release()
	a, err := retype.To(x, w.plan.registry, a, stored)
	switch {
	case err != nil || a.Len() == 0:
		return err
	case !w.plan.verbatim:
		return z.write(x, a)
	}
	z.seen += a.Len()
	if err := z.next(x, a); err != nil {
		return err
	}
	return w.pipeline.drain() // the jobs refer to the caller's memory
}

// BytesWritten returns the bytes that have gone to the output.
func (w *Writer) BytesWritten() int64 { return w.sink.offset }

// BytesBuffered returns about how many compressed bytes have yet to go to the output.
// Rows that are still being gathered into chunks, or compressed, do not count.
func (w *Writer) BytesBuffered() int64 { return int64(w.sink.held) }

// Close writes what is pending and the footer. A file from [Create] appears only now.
func (w *Writer) Close() error {
	err := w.run(func() error {
		if err := w.flushRows(); err != nil {
			return err
		}
		if err := w.endOrder(); err != nil {
			return err
		}
		if err := w.finish(); err != nil {
			return err
		}
		w.end()
		return nil
	})
	if errors.Is(err, errClosed) {
		return nil
	}
	return err
}

// Abort gives up the file, unless it has been closed. It is safe to defer.
func (w *Writer) Abort() {
	err := w.run(func() error { return format.Invalidf("the writer was aborted") })
	if errors.Is(err, errOverlap) {
		w.cancel() // the call under way gives it up
	}
}

// end stops the work, and discards the file unless it has been committed.
func (w *Writer) end() {
	w.ended = true
	w.cancel()
	w.pipeline.stop()
	w.order.close()
	if w.file != nil {
		w.file.Discard()
	}
}
