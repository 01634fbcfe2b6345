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
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/internal/file/retype"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/registry"
)

// Writer writes one file. It serves one goroutine at a time. After any failure, every
// call returns the same error. End it with [Writer.Close] or [Writer.Abort].
type Writer struct {
	plan     *plan
	settings layout.Settings
	// dt is the caller's dtype, and stored the same without the extension types that the editions lack.
	dt, stored dtype.DType

	x         *array.Exec // the root of the decoding of the caller's arrays
	cancel    context.CancelFunc
	root      layout.Writer
	zoner     zoner
	pipeline  *pipeline
	sink      *sink
	columns   int
	unapplied map[string]bool
	metadata  []container.Value
	file      Destination
	summary   Summary
	err       error
	ended     bool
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
		plan: p, settings: p.settings(dt), dt: dt, x: array.NewExec(ctx, p.limits), cancel: cancel, unapplied: map[string]bool{},
		stored: retype.Strip(dt, func(t dtype.ExtType) bool { return registry.Require(p.target, t.ID()) != nil }),
		sink:   &sink{w: w, budget: p.bufferBytes / 6, checksums: !p.noChecksums},
	}
	fw.flushRows = func() error { return nil }
	// What is being compressed is already in memory, and in proportion to the chunk size.
	fw.pipeline = newPipeline(array.NewExec(ctx, format.Limits{MaxBatchBytes: math.MaxInt, MaxDepth: p.limits.MaxDepth}), p, fw.sink)
	if err := fw.run(fw.start); err != nil {
		return nil, err
	}
	return fw, nil
}

func (w *Writer) start() (err error) {
	if err := w.plan.admit(w.x, w.stored); err != nil {
		return err
	}
	for key := range w.plan.forced {
		w.unapplied[key] = true
	}
	if w.root, err = (stage{w: w, column: new(column)}).open(w.stored); err != nil {
		return err
	}
	if len(w.unapplied) > 0 {
		return format.Invalidf("a scheme was chosen for a field that these layouts and editions do not store on its own")
	}
	w.zoner = zoner{next: w.root, dt: w.stored, rows: w.settings.ZoneRows, maxBytes: w.plan.bufferBytes}
	return nil
}

// DType returns the dtype of the rows.
func (w *Writer) DType() dtype.DType { return w.dt }

// run does a step that calls into plugins, and gives up the file if it fails.
func (w *Writer) run(step func() error) error {
	if w.ended && w.err == nil {
		return format.Invalidf("the writer is closed")
	}
	if w.err != nil {
		return w.err
	}
	err := w.x.Context().Err()
	if err == nil {
		err = safely.Do(step)
	}
	if named, ok := errors.AsType[*columnError](err); ok {
		err = named
	}
	if err != nil {
		w.err = err
		w.Abort()
	}
	return err
}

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
		return w.feed(a, w.stored, &w.zoner)
	})
}

// WriteColumn appends values to column i alone, for a file of non-nullable structs.
// By Close, all columns must have as many rows. Do not mix it with [Writer.Write].
func (w *Writer) WriteColumn(i int, a array.Array) error {
	return w.run(func() error {
		if err := w.flushRows(); err != nil {
			return err
		}
		fields, ok := w.root.(layout.FieldWriter)
		if !ok || w.dt.Nullable() || i < 0 || i >= len(w.dt.Fields()) || w.zoner.seen > 0 {
			return format.Invalidf("cannot write column %d of %s on its own", i, w.dt)
		}
		if want := w.dt.Fields()[i]; !a.DType().Equal(want.DType) {
			return format.Invalidf("cannot write %s to column %q of %s", a.DType(), want.Name, want.DType)
		}
		dt := w.stored.Fields()[i].DType
		z := zoner{next: oneField{fields, i}, dt: dt, rows: w.settings.ZoneRows, maxBytes: w.plan.bufferBytes}
		if err := w.feed(a, dt, &z); err != nil {
			return err
		}
		return z.flush()
	})
}

type oneField struct {
	layout.FieldWriter
	i int
}

func (f oneField) Write(x *array.Exec, a array.Array) error { return f.WriteField(x, f.i, a) }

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
	if err := z.next.Write(x, a); err != nil {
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
	if w.ended {
		return w.err
	}
	if err := w.run(w.flushRows); err != nil {
		return err
	}
	if err := w.run(w.finish); err != nil {
		return err
	}
	w.Abort()
	return nil
}

// Abort gives up the file, unless it has been closed. It is safe to defer.
func (w *Writer) Abort() {
	if w.ended {
		return
	}
	w.ended = true
	if w.err == nil && w.summary.Bytes == 0 {
		w.err = format.Invalidf("the writer was aborted")
	}
	w.cancel()
	w.pipeline.stop()
	if w.file != nil {
		w.file.Discard()
	}
}
