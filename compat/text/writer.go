package text

import (
	"context"
	"fmt"
	"io"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/support/safely"
)

// WriteOptions tune CSV and TSV output. The zero value is ready for use.
type WriteOptions struct {
	// Null is what a null is written as. Text that equals it is quoted.
	Null string
	// EscapeFormulas puts an apostrophe before text that a spreadsheet would take for a formula.
	EscapeFormulas bool
	// Delimiter separates the cells, in place of a comma or a tab.
	Delimiter byte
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
}

// NewWriter returns a writer of rows of dt to w. A dtype that is not a struct is one column, named "value".
func NewWriter(ctx context.Context, w io.Writer, f Format, dt dtype.DType, o WriteOptions) (*Writer, error) {
	columns := dt.Fields()
	if dt.Kind() != dtype.KindStruct {
		columns = []dtype.Field{{Name: soleColumn, DType: dt}}
	}
	out := &Writer{w: w, x: array.NewExec(ctx, format.Limits{}), dt: dt}
	switch f {
	case CSV, TSV:
		s, err := newDelimitedStyle(f, columns, o)
		if err != nil {
			return nil, err
		}
		out.style, out.pending = s, s.header()
	case JSONLines:
		out.style = jsonStyle{}
	case Table:
		out.style = newTableStyle(columns)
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

func (w *Writer) write(a array.Array) (err error) {
	p := printing{x: w.x.Fork()}
	defer p.x.Release()
	if a, err = array.DecodeAll(p.x, a); err != nil {
		return err
	}
	table, ok := a.(*array.Struct)
	if !ok {
		if table, err = array.Table(array.Child{Name: soleColumn, Array: a}); err != nil {
			return err
		}
	}
	line := w.style.rows(&p, table)
	for row := 0; row < table.Len() && p.err == nil; row++ {
		const flushBytes = 64 << 10
		switch w.pending = line(w.pending, row); {
		case len(w.pending) > maxRowBytes:
			return format.Limitf("a row takes more than %d MiB as text", maxRowBytes>>20)
		case len(w.pending) >= flushBytes:
			p.check(w.flush())
		}
	}
	return p.err
}

func (w *Writer) flush() error {
	if err := w.x.Context().Err(); err != nil {
		return err
	}
	_, err := w.w.Write(w.pending)
	w.pending = w.pending[:0]
	return ioError(err)
}

// Close writes the last rows. It does not close the underlying writer.
func (w *Writer) Close() error { return w.flushAll() }

func (w *Writer) flushAll() error {
	w.pending = w.style.finish(w.pending)
	return w.flush()
}

func ioError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", format.ErrIO, err)
}

type jsonStyle struct{}

func (jsonStyle) rows(p *printing, table *array.Struct) printer {
	object := p.json(table)
	return func(dst []byte, row int) []byte { return append(object(dst, row), '\n') }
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
