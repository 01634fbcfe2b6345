package folder

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/support/atomicfile"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// journal is a [Log]: a stream of the rows of the current batch of files, under the name of that batch.
//
// The stream is synced before any file of the batch appears, and removed once they all have. So where
// one is found, removing the files of its batch and writing its rows again gives each row once.
type journal struct {
	dir string
	// lock holds the name of the table that the streams belong to.
	lock *os.File

	// mu is for the files that are finished at once, each of which syncs.
	mu       sync.Mutex
	file     *os.File
	buffered *bufio.Writer
	stream   *writer.Stream
	size     int64
	dirty    bool
}

const logExtension = ".vortex-ipc"

// openJournal takes the log for one writer.
func openJournal(dir string) (_ *journal, err error) {
	j := &journal{dir: dir}
	if err := makeFolder(dir); err != nil {
		return nil, ioError(err)
	}
	if j.lock, err = os.OpenFile(filepath.Join(dir, "lock"), os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return nil, ioError(err)
	}
	if err := lockFile(j.lock); err != nil {
		j.close()
		return nil, format.Invalidf("another writer is using the log in %s: %w", dir, err)
	}
	return j, nil
}

// Write counts the bytes of the stream.
func (j *journal) Write(p []byte) (int, error) {
	j.size, j.dirty = j.size+int64(len(p)), true
	return j.buffered.Write(p)
}

func (j *journal) append(ctx context.Context, batch string, a array.Array) (err error) {
	if j.file == nil {
		if j.file, err = os.OpenFile(filepath.Join(j.dir, batch+logExtension), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return ioError(err)
		}
		j.buffered = bufio.NewWriterSize(j.file, 64<<10)
		if err := atomicfile.SyncFolder(j.dir); err != nil {
			return ioError(err)
		}
		if j.stream, err = writer.NewStream(ctx, j, a.DType(), writer.NoCompress()); err != nil {
			return err
		}
	}
	return j.stream.Write(a)
}

func (j *journal) sync() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.dirty {
		return nil
	}
	err := cmp.Or(j.buffered.Flush(), j.file.Sync())
	j.dirty = err != nil
	return ioError(err)
}

// clear removes the stream, whose rows are all in files.
func (j *journal) clear() error {
	if j.file == nil {
		return nil
	}
	_ = j.file.Close() // nothing in it is wanted
	name := j.file.Name()
	j.file, j.size, j.dirty = nil, 0, false
	return j.remove(name)
}

func (j *journal) remove(name string) error {
	return ioError(cmp.Or(os.Remove(name), atomicfile.SyncFolder(j.dir)))
}

func (j *journal) close() {
	if j.file != nil {
		_ = j.file.Close() // what was flushed is synced
	}
	_ = j.lock.Close()
}

// claim gives the log to a table, and returns the batches that earlier writers of that table left in it.
func (j *journal) claim(table string) (batches []string, err error) {
	entries, err := os.ReadDir(j.dir)
	if err != nil {
		return nil, ioError(err)
	}
	for _, entry := range entries {
		if batch, ok := strings.CutSuffix(entry.Name(), logExtension); ok && ourFile.MatchString(batch+"-000000.vortex") {
			batches = append(batches, batch)
		}
	}
	switch owner, err := io.ReadAll(j.lock); {
	case err != nil:
		return nil, ioError(err)
	case string(owner) == table:
		return batches, nil
	case len(owner) > 0 && len(batches) > 0:
		return nil, format.Invalidf("the log in %s has rows of %s, not of %s; if that table has moved, remove %s", j.dir, owner, table, j.lock.Name())
	}
	if err := j.lock.Truncate(0); err != nil {
		return nil, ioError(err)
	}
	_, err = j.lock.WriteAt([]byte(table), 0)
	return batches, ioError(cmp.Or(err, j.lock.Sync()))
}

// recover writes the rows that earlier writers left in the log.
func (w *Writer) recover(ctx context.Context) error {
	table, err := w.identity()
	if err != nil {
		return ioError(err)
	}
	batches, err := w.journal.claim(table)
	if err != nil {
		return err
	}
	for _, batch := range batches {
		name := filepath.Join(w.log, batch+logExtension)
		if err := w.replay(ctx, name, batch); err != nil {
			return fmt.Errorf("recovering %s: %w", name, err)
		}
		if err := w.journal.remove(name); err != nil {
			return err
		}
	}
	return nil
}

// replay writes a batch again, under its own name, so that it can be cut short and done once more.
func (w *Writer) replay(ctx context.Context, name, batch string) error {
	// The files are removed only once the log is known to replace them.
	dt, err := w.readLog(ctx, name, func(array.Array) error { return nil })
	if err != nil {
		return err
	}
	if err := w.removeFiles(ctx, func(other string) bool { return other == batch }); err != nil || dt.Kind() == dtype.KindNull {
		return err
	}
	c := w.config
	c.log, c.fileAge = "", 0
	again, err := newWriter(ctx, w.table, dt, c)
	if err != nil {
		return err
	}
	defer again.Abort()
	again.beginBatch(batch)
	if _, err := w.readLog(ctx, name, func(a array.Array) error {
		_, err := again.writeSome(a) // what is refused was reported when it was logged
		return err
	}); err != nil {
		return err
	}
	if err := again.Close(); err != nil {
		return err
	}
	w.files = append(w.files, again.files...)
	return nil
}

// readLog passes on each whole message of a stream, and returns its dtype, or the null type if it has none.
func (w *Writer) readLog(ctx context.Context, name string, use func(array.Array) error) (dtype.DType, error) {
	file, err := os.Open(name)
	if err != nil {
		return dtype.DType{}, ioError(err)
	}
	defer file.Close() //nolint:errcheck // it was only read
	in := bufio.NewReader(file)
	stream, err := reader.NewStream(in, reader.Registry(w.registry), reader.Limits(w.x.Limits()))
	if err != nil {
		return dtype.DType{}, unlessTorn(err, in)
	}
	for batch, err := range stream.Scan(ctx, reader.BatchRows(math.MaxInt32)) {
		if err != nil {
			return stream.DType(), unlessTorn(err, in)
		}
		if err := use(batch.Array); err != nil {
			return stream.DType(), err
		}
		batch.Release()
	}
	return stream.DType(), nil
}

// unlessTorn drops the error of a stream that a kill has cut short, or that a loss of power has left ending in zeros.
func unlessTorn(err error, rest io.ByteReader) error {
	if !errors.Is(err, format.ErrCorrupt) && !errors.Is(err, format.ErrNotVortex) {
		return err
	}
	for {
		b, readErr := rest.ReadByte()
		if errors.Is(readErr, io.EOF) {
			return nil
		}
		if b != 0 || readErr != nil {
			return err
		}
	}
}
