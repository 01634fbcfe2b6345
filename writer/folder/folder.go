// Package folder writes a table as the files of a folder, on disk or in a bucket. It splits rows
// into key=value folders, and begins new files by size, by age or on request. Package dataset reads them.
//
// Rows wait in memory, or else in a temporary file, until there are enough for a file. So a
// thousand partitions cost no more memory than one, and few files are ever open.
//
// It only adds files. Changing a table in place takes a table format, such as Iceberg or Delta Lake.
package folder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/query/folders"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/writer"
)

// Writer writes rows to a folder. It serves many goroutines at once. Each file appears whole or not
// at all. After a failure to store rows, every call returns the same error. End it with [Writer.Close] or [Writer.Abort].
type Writer struct {
	config
	table
	dt      dtype.DType
	columns folders.Split
	x       *array.Exec
	cancel  context.CancelFunc
	// gather passes on the Go values that a [Rows] holds back.
	gather func() error

	mu         sync.Mutex
	partitions map[string]*partition
	// held is the bytes of the rows that wait in memory, and streaming the partitions that have a file open.
	held      int
	streaming []*partition
	spills    *spillFile
	// batch starts the names of the files since the last roll, and batches has all that there have been.
	batch     string
	batches   map[string]bool
	journal   *journal
	timer     *time.Timer
	wasMarked bool
	// refused is an error about some rows that nobody has been told of.
	refused error
	err     error

	// finishing guards what files change, which they may do several at once.
	finishing sync.Mutex
	// ratio is the bytes of file to expect for each byte of rows, or 0 until that is known.
	ratio    float64
	numbered int
	files    []string
}

// Create starts to write rows of dt below a folder of the store. Files that are there stay, unless [Whole] says otherwise.
func Create(ctx context.Context, store Store, folder string, dt dtype.DType, opts ...Option) (*Writer, error) {
	c, err := newConfig(opts)
	if err != nil {
		return nil, err
	}
	if folder = filepath.ToSlash(folder); folder != "" {
		folder = strings.TrimSuffix(folder, "/") + "/"
	}
	w, err := newWriter(ctx, table{store, folder}, dt, c)
	if err != nil {
		return nil, err
	}
	if err := w.start(ctx); err != nil {
		w.release()
		return nil, err
	}
	return w, nil
}

func newWriter(ctx context.Context, t table, dt dtype.DType, c config) (*Writer, error) {
	columns, err := folders.NewSplit(dt, c.keys)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	w := &Writer{
		config: c, table: t, dt: dt, columns: columns, x: array.NewExec(ctx, format.Limits{MaxBatchBytes: math.MaxInt}), cancel: cancel,
		gather: func() error { return nil }, partitions: map[string]*partition{}, batches: map[string]bool{},
	}
	w.beginBatch(newBatch())
	return w, nil
}

func (w *Writer) beginBatch(batch string) { w.batch, w.batches[batch], w.numbered = batch, true, 0 }

func (w *Writer) start(ctx context.Context) (err error) {
	if err := w.checkOptions(ctx); err != nil {
		return err
	}
	if w.whole {
		w.wasMarked, err = w.mark(ctx, w.replace)
		return err
	}
	if err := w.join(ctx, w.columns.Manifest()); err != nil || w.log == "" {
		return err
	}
	if w.journal, err = openJournal(w.log); err != nil {
		return err
	}
	return w.recover(ctx)
}

// checkOptions refuses now what would otherwise fail with the first file, or leave a secret in the clear.
func (w *Writer) checkOptions(ctx context.Context) error {
	whole, wholeErr := writer.New(ctx, io.Discard, w.dt, w.writerOptions()...)
	if wholeErr == nil {
		defer whole.Abort()
		for _, f := range w.dt.Fields() {
			switch {
			case !whole.Encrypts(f.Name):
			case slices.Contains(w.keys, f.Name):
				return format.Invalidf("column %q is encrypted, so it cannot name folders", f.Name)
			case w.log != "":
				return format.Invalidf("column %q is encrypted, so it cannot go in a log", f.Name)
			}
		}
	}
	_, err := w.trial(nil)
	if err != nil && wholeErr == nil && len(w.keys) > 0 {
		return fmt.Errorf("the files leave out the partition keys, so their options cannot name one: %w", err)
	}
	return err
}

// DType returns the dtype of the rows, keys included.
func (w *Writer) DType() dtype.DType { return w.dt }

// Files returns the keys of those that have been finished.
func (w *Writer) Files() []string {
	w.finishing.Lock()
	defer w.finishing.Unlock()
	return slices.Sorted(slices.Values(w.files))
}

// locked does a step that changes the files, and gives them up if it fails.
func (w *Writer) locked(step func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil {
		return w.err
	}
	err := w.x.Context().Err()
	if err == nil {
		err = safely.Do(step)
	}
	if err != nil {
		w.err = err
		w.giveUp()
	}
	return err
}

// Write adds the rows of a, which has the writer's dtype and any encoding. Nothing of a is in use once it returns.
// Rows whose key is too long for a folder's name are left out, with an error; the writer goes on.
func (w *Writer) Write(a array.Array) error {
	if !a.DType().Equal(w.dt) {
		return format.Invalidf("cannot write %s to a table of %s", a.DType(), w.dt)
	}
	return cmp.Or(w.gather(), w.write(a))
}

func (w *Writer) write(a array.Array) (refused error) {
	const mostRows = 32768
	for start := 0; start < a.Len(); start += mostRows {
		left, err := w.writeSome(array.Select(a, array.Range(start, min(start+mostRows, a.Len()))))
		if err != nil {
			return err
		}
		refused = cmp.Or(refused, left)
	}
	return refused
}

func (w *Writer) writeSome(a array.Array) (refused, err error) {
	x := w.x.Fork()
	defer x.Release()
	var groups []group
	splitErr := safely.Do(func() (err error) {
		if a, err = array.DecodeAll(x, a); err == nil {
			groups, refused, err = w.split(x, a)
		}
		return err
	})
	return refused, w.locked(func() error {
		if splitErr != nil {
			return splitErr
		}
		if w.journal != nil {
			if err := w.journal.append(w.x.Context(), w.batch, a); err != nil {
				return err
			}
		}
		w.startTimer()
		for _, g := range groups {
			if err := w.add(g); err != nil {
				return err
			}
		}
		// Recovery writes a whole batch again, and the log is only cleared between batches.
		const mostLogBytes = 1 << 30
		if w.journal != nil && w.journal.size > max(mostLogBytes, 4*w.fileBytes) {
			return w.roll()
		}
		return w.makeRoom()
	})
}

func (w *Writer) startTimer() {
	if w.fileAge == 0 || w.timer != nil {
		return
	}
	w.timer = time.AfterFunc(w.fileAge, func() {
		err := w.Roll()
		w.mu.Lock()
		defer w.mu.Unlock()
		w.refused = cmp.Or(w.refused, err)
	})
}

func (w *Writer) stopTimer() {
	if w.timer != nil {
		w.timer.Stop()
		w.timer = nil
	}
}

// settle passes on the Go values that are held back, and then does a step.
func (w *Writer) settle(step func() error) error {
	refused := w.gather()
	err := w.locked(func() error {
		refused, w.refused = cmp.Or(w.refused, refused), nil
		return step()
	})
	return cmp.Or(err, refused)
}

// Flush makes the rows so far survive a kill or a loss of power. With a [Log] it syncs that, and otherwise it is [Writer.Roll].
func (w *Writer) Flush() error {
	if w.log == "" {
		return w.Roll()
	}
	return w.settle(func() error { return w.journal.sync() })
}

// Roll finishes a file for each partition that has rows, so that readers see all the rows so far.
func (w *Writer) Roll() error { return w.settle(w.roll) }

func (w *Writer) roll() error {
	w.stopTimer()
	if err := w.finishAll(); err != nil {
		return err
	}
	if !w.whole {
		clear(w.batches)
	}
	if w.beginBatch(newBatch()); w.journal == nil {
		return nil
	}
	return w.journal.clear()
}

var errClosed = format.Invalidf("the writer is closed")

// Close finishes the last files.
func (w *Writer) Close() error {
	err := w.settle(func() error {
		if err := w.roll(); err != nil {
			return err
		}
		if w.whole {
			if err := w.publish(w.x.Context()); err != nil {
				return err
			}
		}
		w.err = errClosed
		w.release()
		return nil
	})
	if errors.Is(err, errClosed) {
		return nil
	}
	return err
}

// publish makes the files of a [Whole] writer the table.
func (w *Writer) publish(ctx context.Context) error {
	if len(w.files) == 0 { // a table of no rows still has columns
		empty := new(partition)
		if err := w.openFile(empty); err != nil {
			return err
		}
		if err := w.finishFile(empty); err != nil {
			return err
		}
	}
	// From here the old table is lost, so a failure has to keep the mark.
	w.wasMarked = true
	if err := w.describe(ctx, w.columns.Manifest()); err != nil {
		return err
	}
	if w.replace {
		if err := w.removeFiles(ctx, func(batch string) bool { return !w.batches[batch] }); err != nil {
			return err
		}
	}
	return w.unmark(ctx)
}

// Abort gives up the rows that are not in finished files, unless the writer has been closed. Those
// in a [Log] stay there for the next writer. It is safe to defer.
func (w *Writer) Abort() {
	_ = w.locked(func() error { return format.Invalidf("the writer was aborted") })
}

func (w *Writer) giveUp() {
	w.release()
	if !w.whole {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(w.x.Context()), time.Minute)
	defer cancel()
	if w.removeFiles(ctx, func(batch string) bool { return w.batches[batch] }) == nil && !w.wasMarked {
		_ = w.unmark(ctx) // a mark that stays does no harm
	}
}

// release frees all that the writer holds.
func (w *Writer) release() {
	w.stopTimer()
	for _, p := range w.partitions {
		p.drop()
	}
	if w.spills != nil {
		w.spills.leave()
	}
	if w.journal != nil {
		w.journal.close()
	}
	w.partitions, w.spills, w.streaming = nil, nil, nil
	w.cancel()
}
