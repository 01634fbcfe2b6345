package text

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/bits"
	"runtime"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/support/ordered"
)

// source is a file of one of the text formats.
type source interface {
	// chunks yields the rows of values, in pieces that suit the types that are known, if any are.
	chunks(ctx context.Context, known *settled) iter.Seq2[chunk, error]
	// parse goes through the rows of a chunk. If found has columns, it adds what the values are to
	// those, and if rows is set, it appends them as known says. It serves many goroutines at once.
	parse(c chunk, found *findings, rows *builder.Struct, known *settled) error
	// start returns the findings of no rows.
	start() *findings
	// settle returns the type of the file's rows. The columns are those of all the files of the table.
	settle(own *findings, columns *shape, s *settler) (dtype.DType, error)
}

// findings are what a pass has learnt about some rows.
type findings struct {
	columns *shape
	bytes   int
	delimitedFindings
}

// fork returns findings for later rows, which does not try again what has failed.
func (f *findings) fork() *findings { return &findings{columns: f.columns.fork()} }

func (f *findings) merge(later *findings) error {
	f.bytes += later.bytes
	f.delimitedFindings.merge(later.delimitedFindings)
	return f.columns.merge(later.columns, "", 0)
}

// settled is how a file is read.
type settled struct {
	dt, gathered dtype.DType
	// spellings has those of the columns of CSV, or of all the shapes of JSON, which columns has too.
	columns   *shape
	spellings []spelling
	// cellsPerByte is how many values, nulls included, a byte of the file stands for.
	cellsPerByte float64
	notes        []string
}

func (s *settled) sameAs(other *settled) bool {
	return s.dt.Equal(other.dt) && slices.Equal(s.spellings, other.spellings)
}

// Reader reads a table from CSV, TSV or JSON.
type Reader struct {
	source  source
	options ReadOptions
	known   *settled
	// head is the findings of the first chunk. It is kept only if the types are a guess from those.
	head *findings
	// lent has the memory of the batch that is being yielded, if that can be recycled.
	lent *array.Exec
}

// NewReader reads all of input to find the types of its columns, unless [ReadOptions.OnePass] is set.
func NewReader(ctx context.Context, input io.ReadSeeker, f Format, o ReadOptions) (*Reader, error) {
	return openReader(ctx, func() (io.Reader, error) {
		_, err := input.Seek(0, io.SeekStart)
		return input, err
	}, f, o)
}

func openReader(ctx context.Context, open func() (io.Reader, error), f Format, o ReadOptions) (*Reader, error) {
	r, err := newReader(ctx, open, f, o)
	if err != nil {
		return nil, err
	}
	found, err := r.survey(ctx, o.OnePass)
	if err == nil && r.head == nil {
		r.known, err = r.settle(found)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

func newReader(ctx context.Context, open func() (io.Reader, error), f Format, o ReadOptions) (r *Reader, err error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	r = &Reader{options: o}
	switch file := (textFile{open, o.Charset}); f {
	case CSV, TSV:
		r.source, err = openDelimited(ctx, file, f, o)
	case JSONLines, JSON:
		r.source = &jsonFile{textFile: file, multiline: f == JSON}
	default:
		err = format.Invalidf("cannot read the format %q", f)
	}
	return r, err
}

// survey finds what the values are. If it may guess, and the first chunk settles the types, it stops there.
func (r *Reader) survey(ctx context.Context, mayGuess bool) (*findings, error) {
	all := r.source.start()
	var head *findings
	// The first chunk is parsed before the others start, so that they learn what is not worth trying.
	rest := func(yield func(chunk, error) bool) {
		for c, err := range r.source.chunks(ctx, nil) {
			switch {
			case err == nil && head == nil:
				err = r.source.parse(c, all, nil, nil)
				head = all.fork()
				if err == nil {
					continue
				}
			case err == nil && mayGuess:
				mayGuess = false
				if known, err := r.settle(all); err == nil {
					r.known, r.head = known, head
					return
				}
			}
			if !yield(c, err) || err != nil {
				return
			}
		}
	}
	for found, err := range ordered.Map(rest, runtime.GOMAXPROCS(0), func(c chunk) (*findings, error) {
		defer c.recycle()
		found := head.fork()
		return found, r.source.parse(c, found, nil, nil)
	}) {
		if err == nil {
			err = all.merge(found)
		}
		if err != nil {
			return nil, err
		}
	}
	return all, ctx.Err()
}

// settle returns how to read a file that is a table by itself.
func (r *Reader) settle(found *findings) (*settled, error) {
	known, err := r.settleAmong(found, found.columns)
	if err != nil {
		return nil, err
	}
	return known, r.options.checkSchema(known.dt)
}

func (r *Reader) settleAmong(own *findings, columns *shape) (*settled, error) {
	s := newSettler(r.options)
	dt, err := r.source.settle(own, columns, s)
	cells, _ := columns.countCells()
	return &settled{
		dt: dt, gathered: gathered(dt), columns: columns, spellings: s.spellings,
		cellsPerByte: float64(cells) / float64(max(own.bytes, 1)), notes: s.notes,
	}, err
}

// DType returns the type of the rows, a struct.
func (r *Reader) DType() dtype.DType { return r.known.dt }

// Notes returns what a person should hear about how the input is read, such as that a title
// is skipped, or that one stray value makes a column text. With [ReadOptions.OnePass], ask after the last batch.
func (r *Reader) Notes() []string { return r.known.notes }

// parsed is the rows of a chunk.
type parsed struct {
	rows   array.Array
	memory *array.Exec
	found  *findings
	// blanks counts the empty lines at the end of a file of one column, which are nulls if a value follows.
	blanks int
}

// Batches reads the input again and yields its rows. After an error it yields no more.
func (r *Reader) Batches(ctx context.Context) iter.Seq2[array.Array, error] {
	return func(yield func(array.Array, error) bool) {
		err := r.load(ctx, func(a array.Array) bool { return yield(a, nil) })
		if r.head != nil && errors.Is(err, format.ErrInvalid) {
			err = fmt.Errorf("%w: %w", errGuess, err)
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

var errGuess = format.Invalidf("the types of the first rows may not suit the rest, so read it without ReadOptions.OnePass")

func (r *Reader) load(ctx context.Context, use func(array.Array) bool) error {
	known, all := r.known, r.source.start()
	chunks, blanks := 0, 0
	for p, err := range ordered.Map(r.source.chunks(ctx, known), runtime.GOMAXPROCS(0), func(c chunk) (parsed, error) {
		return r.parse(ctx, c, known)
	}) {
		if chunks++; err == nil && r.head != nil {
			// A guess that has failed is worth knowing of early, though not worth checking at every chunk.
			if err = all.merge(p.found); err == nil && chunks > 1 && bits.OnesCount(uint(chunks)) == 1 {
				_, err = r.confirm(all)
			}
		}
		for err == nil && p.rows.Len() > 0 && blanks > 0 {
			var nulls array.Array
			if nulls, err = nullRows(ctx, known.dt, min(blanks, chunkBytes)); err == nil && !use(nulls) {
				return nil
			}
			blanks -= min(blanks, chunkBytes)
		}
		if err != nil {
			return err
		}
		blanks += p.blanks
		r.lent = p.memory
		if p.rows.Len() > 0 && !use(p.rows) {
			return nil
		}
		r.lent = nil
	}
	if r.head == nil {
		return nil
	}
	final, err := r.confirm(all)
	if err == nil {
		r.known, r.head = final, nil
	}
	return err
}

func (r *Reader) recycle() {
	if r.lent != nil {
		r.lent.Release()
		r.lent = nil
	}
}

// confirm fails unless the findings give the types that were guessed.
func (r *Reader) confirm(found *findings) (*settled, error) {
	known, err := r.settle(found)
	if err == nil && !known.sameAs(r.known) {
		err = format.Invalidf("a later value changes how a column is read")
	}
	return known, err
}

func (r *Reader) parse(ctx context.Context, c chunk, known *settled) (p parsed, err error) {
	defer c.recycle()
	p.found = new(findings)
	if r.head != nil {
		p.found = r.head.fork()
	}
	p.memory = array.NewExec(ctx, format.Limits{})
	rows, _ := builder.New(p.memory, known.gathered).(*builder.Struct)
	if err := r.source.parse(c, p.found, rows, known); err != nil {
		return p, err
	}
	p.blanks = p.found.lastBlanks
	if p.rows, err = rows.Finish(); err != nil {
		return p, err
	}
	p.rows, err = parseGathered(p.memory, p.rows, known.dt)
	return p, err
}

// nullRows returns rows whose one column is null.
func nullRows(ctx context.Context, dt dtype.DType, n int) (array.Array, error) {
	rows, _ := builder.New(array.NewExec(ctx, format.Limits{}), dt).(*builder.Struct)
	fill, err := newCellFiller(rows.Field(0), spelling{})
	for i := 0; i < n && err == nil; i++ {
		err = fill.take(cell{}, true)
	}
	if err != nil {
		return nil, err
	}
	rows.EndRows(n)
	return rows.Finish()
}

func appendNullsTo(b builder.Builder, n int) error {
	if dt := b.DType(); !dt.Nullable() {
		return format.Invalidf("there is no value, and %s admits no null; %s would", dt, dt.AsNullable())
	}
	return b.AppendNulls(n)
}

func misfit(value []byte, dt dtype.DType) error {
	return format.Invalidf("%.40q is not a value of %s", value, dt.AsNonNullable())
}

func atLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }
