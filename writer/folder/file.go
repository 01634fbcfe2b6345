package folder

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/query/folders"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// file is one that is being written.
type file struct {
	key         string
	destination writer.Destination
	out         FileWriter
	written     counter
	// rowBytes is the size of the rows that it was given, and copied that of the files.
	rowBytes int
	copied   int64
}

// counter passes bytes on, and counts them.
type counter struct {
	io.Writer
	n atomic.Int64
}

func (c *counter) Write(p []byte) (int, error) {
	c.n.Add(int64(len(p)))
	return c.Writer.Write(p)
}

func (f *file) discard() {
	f.out.Abort()
	f.destination.Discard()
}

func (w *Writer) writerOptions() []writer.Option {
	// A file that is being finished mostly holds far less than its share.
	share := min(max(w.config.memory/(2*mostStreaming+mostFinishing), 4<<20), 96<<20)
	return append([]writer.Option{writer.Registry(w.registry), writer.BufferBytes(share), writer.SortMemory(share)}, w.writing...)
}

func (w *Writer) newFileWriter(to io.Writer) (FileWriter, error) {
	if w.open != nil {
		return w.open(w.x.Context(), to, w.columns.FileType, w.writerOptions()...)
	}
	return writer.New(w.x.Context(), to, w.columns.FileType, w.writerOptions()...)
}

func (w *Writer) openFile(p *partition) (err error) {
	w.finishing.Lock()
	f := &file{key: fmt.Sprintf("%s%s%s-%06d%s", w.root, p.folder, w.batch, w.numbered, w.extension)}
	w.numbered++
	w.finishing.Unlock()
	if f.destination, err = w.store.Create(w.x.Context(), f.key); err != nil {
		return err
	}
	f.written.Writer = f.destination
	if f.out, err = w.newFileWriter(&f.written); err != nil {
		f.destination.Discard()
		return err
	}
	p.file = f
	return nil
}

func (w *Writer) finishFile(p *partition) error {
	f, full := p.file, w.isFull(p.file)
	p.file = nil
	defer f.discard()
	err := f.out.Close()
	if err == nil && w.journal != nil {
		err = w.journal.sync() // recovery replaces the file with what the log has
	}
	if err = cmp.Or(err, w.x.Context().Err()); err == nil {
		err = ioError(f.destination.Commit())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", w.store.Name(f.key), err)
	}
	w.finishing.Lock()
	defer w.finishing.Unlock()
	if w.files = append(w.files, f.key); full && f.copied == 0 {
		w.ratio = float64(f.written.n.Load()) / float64(max(1, f.rowBytes))
	}
	return nil
}

// expected returns the bytes of file that rows of some size will take. That shows only once the file is closed.
func (w *Writer) expected(rowBytes int) int64 {
	w.finishing.Lock()
	defer w.finishing.Unlock()
	return int64(float64(rowBytes) * cmp.Or(w.ratio, 1))
}

func (w *Writer) isFull(f *file) bool {
	return max(w.expected(f.rowBytes)+f.copied, f.written.n.Load()) >= w.fileBytes
}

// learnRatio finds the first ratio from a trial file, before any file could be full.
func (w *Writer) learnRatio(p *partition) error {
	const sampleBytes = 4 << 20
	if w.ratio != 0 || int64(p.pending()) < min(w.fileBytes/4, sampleBytes) {
		return nil
	}
	if err := p.seal(); err != nil {
		return err
	}
	var sample []array.Array
	size := 0
	for i := len(p.chunks) - 1; i >= 0 && size < sampleBytes && p.chunks[i].spills == nil; i-- {
		sample, size = append(sample, p.chunks[i].rows), size+p.chunks[i].size
	}
	written, err := w.trial(sample)
	w.ratio = float64(written) / float64(max(1, size))
	return err
}

// trial returns the size of a file of some rows.
func (w *Writer) trial(rows []array.Array) (int64, error) {
	written := counter{Writer: io.Discard}
	out, err := w.newFileWriter(&written)
	if err != nil {
		return 0, err
	}
	defer out.Abort()
	for _, a := range rows {
		if err := out.Write(a); err != nil {
			return 0, err
		}
	}
	err = out.Close()
	return written.n.Load(), err
}

// drain passes a partition's rows to its files. Unless all is set, it stops when the rest would not fill one.
func (w *Writer) drain(p *partition, all bool) error {
	for p.recent != nil || len(p.chunks) > 0 {
		if p.file == nil && !all && w.expected(p.pending()) < w.fileBytes {
			return nil
		}
		if err := p.seal(); err != nil {
			return err
		}
		if p.file == nil {
			if err := w.openFile(p); err != nil {
				return err
			}
		}
		if err := w.writeFirst(p); err != nil {
			return err
		}
		if w.isFull(p.file) {
			if err := w.finishFile(p); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeFirst passes on the first rows that wait, but no more than fill the file.
func (w *Writer) writeFirst(p *partition) error {
	c := &p.chunks[0]
	if err := w.load(c); err != nil {
		return err
	}
	const leastBytes = 4 << 10 // about what a footer takes
	n, size := c.rows.Len(), c.size
	room := max(0, w.fileBytes-w.expected(p.file.rowBytes)-p.file.copied)
	if expected := w.expected(size); expected > room && size > leastBytes {
		share := max(float64(room)/float64(expected), leastBytes/float64(size))
		n = min(n, 1+int(share*float64(n)))
		size = int(float64(size) * float64(n) / float64(c.rows.Len()))
	}
	if err := p.file.out.Write(array.Select(c.rows, array.Range(0, n))); err != nil {
		return fmt.Errorf("%s: %w", w.store.Name(p.file.key), err)
	}
	p.file.rowBytes, p.waiting, c.size = p.file.rowBytes+size, p.waiting-size, c.size-size
	if c.rows = array.Select(c.rows, array.Range(n, c.rows.Len())); c.rows.Len() == 0 {
		c.memory.Release()
		p.chunks[0], p.chunks = chunk{}, p.chunks[1:]
	}
	return nil
}

// Copy adds all the rows of a Vortex file by moving its stored segments, as writer.Writer.Copy does. Keys is a struct
// with the partition keys that those rows have, as the Constants of a reader.Part are. It reports false, and adds nothing,
// if the file has to be decoded: its columns differ, a key is missing, it is too large, or there is a [Log].
func (w *Writer) Copy(source *reader.File, keys scalar.Scalar) (copied bool, err error) {
	folder, ok := w.folderAmong(keys)
	if !ok || w.log != "" || source.Size() > w.fileBytes+w.fileBytes/4 || !w.canCopy(source) {
		return false, nil
	}
	if source.NumRows() == 0 {
		return true, nil
	}
	return true, w.settle(func() error {
		w.startTimer()
		p := w.partition(folder)
		if err := w.readyToCopy(p, source.Size()); err != nil {
			return err
		}
		if err := p.file.out.(*writer.Writer).Copy(source); err != nil {
			return err
		}
		if p.file.copied += source.Size(); w.isFull(p.file) {
			return w.finishFile(p)
		}
		return nil
	})
}

func (w *Writer) folderAmong(values scalar.Scalar) (string, bool) {
	items := make([]scalar.Scalar, len(w.columns.KeyFields))
	for i, key := range w.columns.KeyType.Fields() {
		at, ok := values.DType().LookupField(key.Name)
		if !ok || values.IsNull() {
			return "", false
		}
		items[i] = values.Items()[at]
	}
	keys, err := scalar.Composite(w.columns.KeyType, items...)
	if err != nil {
		return "", false
	}
	folder, err := folders.Path(keys)
	return folder, err == nil
}

func (w *Writer) canCopy(source *reader.File) bool {
	out, err := w.newFileWriter(io.Discard)
	if err != nil {
		return false
	}
	defer out.Abort()
	vortex, ok := out.(*writer.Writer)
	return ok && vortex.CanCopy(source) == nil
}

// readyToCopy gives a partition an open file that has its earlier rows, and room for so many bytes.
func (w *Writer) readyToCopy(p *partition, size int64) error {
	defer w.recount(p)
	w.streaming = slices.DeleteFunc(w.streaming, func(other *partition) bool { return other == p || other.file == nil })
	if len(w.streaming) >= mostStreaming {
		oldest := w.streaming[0]
		if err := w.finish(oldest); err != nil {
			return err
		}
		w.recount(oldest)
		w.streaming = w.streaming[1:]
	}
	if err := w.stream(p); err != nil {
		return err
	}
	if f := p.file; f != nil && w.expected(f.rowBytes)+f.copied+size > w.fileBytes+w.fileBytes/4 {
		if err := w.finishFile(p); err != nil {
			return err
		}
	}
	if p.file != nil {
		return nil
	}
	return w.openFile(p)
}
