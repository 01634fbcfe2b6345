package text

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/support/display"
	"github.com/vortex/vortex/internal/support/ordered"
	"github.com/vortex/vortex/internal/support/pool"
	"github.com/vortex/vortex/internal/support/safely"
)

// WriteOptions tune the output. The zero value is ready for use.
type WriteOptions struct {
	// Null is what a null is written as. Text that equals it is quoted.
	Null string
	// EscapeFormulas puts an apostrophe before text that a spreadsheet would take for a formula.
	EscapeFormulas bool
	// Delimiter separates the cells, in place of a comma or a tab.
	Delimiter byte
	// Width, if set, is the columns of a terminal that a [Table] has to fit. Long cells are cut, and the last columns left out.
	Width int
}

// style is how one format lays out its lines.
type style interface {
	// rows returns the printer of a batch's lines.
	rows(p *printing, table *array.Struct) printer
	// finish appends what has been held back.
	finish(dst []byte) []byte
}

// Writer writes rows as text. It serves one goroutine at a time.
type Writer struct {
	w       io.Writer
	x       *array.Exec
	dt      dtype.DType
	style   style
	pending []byte
	// workers is how many pieces of a batch are printed at once. A style that counts or holds rows has one.
	workers int
	// opening is what the next byte is replaced by: the rows of JSON start with a comma, except the first.
	opening byte
	closing string
	// bulk is that of the batch that is being written.
	bulk *bulkTexts
}

// NewWriter returns a writer of rows of dt to w. A dtype that is not a struct is one column, named "value".
func NewWriter(ctx context.Context, w io.Writer, f Format, dt dtype.DType, o WriteOptions) (*Writer, error) {
	columns := dt.Fields()
	if dt.Kind() != dtype.KindStruct {
		columns = []dtype.Field{{Name: soleColumn, DType: dt}}
	}
	out := &Writer{w: w, x: array.NewExec(ctx, format.Limits{}), dt: dt, workers: runtime.GOMAXPROCS(0)}
	switch f {
	case CSV, TSV:
		s, err := newDelimitedStyle(f, columns, o)
		if err != nil {
			return nil, err
		}
		out.style, out.pending = s, s.header()
	case JSONLines:
		out.style = jsonStyle{after: "\n"}
	case JSON:
		out.style, out.opening, out.closing = jsonStyle{before: ",\n"}, '[', "\n]\n"
	case Table:
		out.style, out.workers = newTableStyle(columns, o.Width), 1
	case Record:
		out.style, out.workers = newRecordStyle(columns), 1
	default:
		return nil, format.Invalidf("%q is not a text format", f)
	}
	return out, nil
}

const soleColumn = "value"

// Write appends the rows of a, which has the writer's dtype and any encoding. It keeps no part of a.
func (w *Writer) Write(a array.Array) error {
	if !a.DType().Equal(w.dt) {
		return format.Invalidf("cannot write %s as rows of %s", a.DType(), w.dt)
	}
	const step = 32 << 10
	for start := 0; start < a.Len(); start += step {
		rows := array.Select(a, array.Range(start, min(a.Len(), start+step)))
		if err := safely.Do(func() error { return w.write(rows) }); err != nil {
			return err
		}
	}
	return nil
}

// piece is some rows of a batch as text. It stops short of its end if they are long.
type piece struct {
	text      []byte
	next, end int
}

func (w *Writer) write(a array.Array) (err error) {
	x := w.x.Fork()
	defer x.Release()
	if a, err = array.DecodeAll(x, a); err != nil {
		return err
	}
	table, ok := a.(*array.Struct)
	if !ok {
		if table, err = array.Table(array.Child{Name: soleColumn, Array: a}); err != nil {
			return err
		}
	}
	w.bulk = newBulkTexts(x)
	const pieceRows = 2048
	if w.workers == 1 || table.Len() <= pieceRows {
		return w.complete(table, piece{end: table.Len()})
	}
	for p, err := range ordered.Map(ordered.Steps(table.Len(), pieceRows), w.workers, func(start int) (piece, error) {
		return w.print(table, start, min(table.Len(), start+pieceRows))
	}) {
		if err == nil {
			err = w.complete(table, p)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

const pieceBytes = 1 << 20

// print prints the rows from start up to end, or as many as make a piece.
func (w *Writer) print(table *array.Struct, start, end int) (piece, error) {
	p := printing{x: w.x.Fork(), bulk: w.bulk}
	defer p.x.Release()
	line, out := w.style.rows(&p, table), piece{pool.Get(2 * pieceBytes)[:0], start, end}
	for ; out.next < end && len(out.text) < pieceBytes && p.err == nil; out.next++ {
		out.text = line(out.text, out.next)
	}
	if len(out.text) > maxRowBytes {
		return out, format.Limitf("a row takes more than %d MiB as text", maxRowBytes>>20)
	}
	return out, p.err
}

// complete writes a piece, and then the rows that it lacks.
func (w *Writer) complete(table *array.Struct, p piece) (err error) {
	for {
		if err := w.emit(p.text); err != nil {
			return err
		}
		if cap(p.text) == 2*pieceBytes {
			pool.Put(p.text[:cap(p.text)])
		}
		if p.next == p.end {
			return nil
		}
		if p, err = w.print(table, p.next, p.end); err != nil {
			return err
		}
	}
}

// emit writes text, or keeps it for later if there is little.
func (w *Writer) emit(text []byte) error {
	const flushBytes = 64 << 10
	if w.opening != 0 && len(text) > 0 {
		text[0], w.opening = w.opening, 0
	}
	if len(w.pending)+len(text) < flushBytes {
		w.pending = append(w.pending, text...)
		return nil
	}
	if err := w.flush(); err != nil {
		return err
	}
	_, err := w.w.Write(text)
	return ioError(err)
}

func (w *Writer) flush() error {
	if err := w.x.Context().Err(); err != nil || len(w.pending) == 0 {
		return err
	}
	_, err := w.w.Write(w.pending)
	w.pending = w.pending[:0]
	return ioError(err)
}

// flushHeld writes every row so far.
func (w *Writer) flushHeld() error {
	w.pending = w.style.finish(w.pending)
	return w.flush()
}

// Close writes the last rows. It does not close the underlying writer.
func (w *Writer) Close() error {
	if w.opening != 0 {
		w.pending = append(w.pending, w.opening)
	}
	w.pending = append(w.pending, w.closing...)
	return w.flushHeld()
}

func ioError(err error) error {
	if err == nil || errors.Is(err, format.ErrIO) || errors.Is(err, format.ErrCorrupt) {
		return err
	}
	return fmt.Errorf("%w: %w", format.ErrIO, err)
}

// jsonStyle writes each row as an object between two texts.
type jsonStyle struct{ before, after string }

func (s jsonStyle) rows(p *printing, table *array.Struct) printer {
	object := p.json(table)
	return func(dst []byte, row int) []byte { return append(object(append(dst, s.before...), row), s.after...) }
}

func (jsonStyle) finish(dst []byte) []byte { return dst }

// printedColumn is a column of one batch, for the styles that have cells.
type printedColumn struct {
	valid array.Validity
	print printer
}

func (p *printing) columns(table *array.Struct) []printedColumn {
	columns := make([]printedColumn, len(table.Fields()))
	for i, a := range table.Fields() {
		columns[i] = printedColumn{p.validity(a).And(table.Validity()), p.plain(a)}
	}
	return columns
}

// shown returns a value as a person is shown it.
func (c printedColumn) shown(row int) string {
	if !c.valid.IsValid(row) {
		return "null"
	}
	return display.Escape(string(c.print(nil, row)))
}
