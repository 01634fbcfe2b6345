package text

import (
	"context"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
)

// ReadOptions override what a [Reader] would find out for itself. The zero value is ready
// for use. Errors name them by the flags of the vortex command, given here in brackets.
type ReadOptions struct {
	// Schema gives the types of some or all of the columns, by name. See [ParseSchema]. (--schema)
	Schema []dtype.Field
	// DateOrder settles dates such as 03/04/2024, and admits years of two digits. (--date-order)
	DateOrder DateOrder

	// Charset names the encoding of text that is not UTF-8, as in "latin1" or "shift_jis".
	Charset string

	// The rest apply to CSV and TSV only.

	// Delimiter separates the cells. (--delimiter)
	Delimiter byte
	// DecimalMark is '.' or ','. The other may group thousands. (--decimal)
	DecimalMark byte
	// SkipLines is how many lines come before the header. (--skip-lines)
	SkipLines *int
	// NoHeader takes the first row for values, and names the columns column_1, column_2 and so on. (--no-header)
	NoHeader bool
	// Null is a cell that is null in any column, unless it is quoted. (--null)
	Null                    string
	Quote, Escape           byte
	NoQuotes, KeepEmptyRows bool
}

// Validate reports options that make no sense.
func (o ReadOptions) Validate() error {
	switch {
	case o.DateOrder != "" && o.DateOrder != DayFirst && o.DateOrder != MonthFirst:
		return format.Invalidf("the date order is dmy or mdy, not %q", o.DateOrder)
	case o.DecimalMark != 0 && o.DecimalMark != '.' && o.DecimalMark != ',':
		return format.Invalidf("the decimal mark is a point or a comma, not %q", o.DecimalMark)
	case o.Delimiter > '~' || strings.IndexByte("\" \r\n", o.Delimiter) >= 0:
		return format.Invalidf("%q cannot be the delimiter", o.Delimiter)
	case o.SkipLines != nil && *o.SkipLines < 0:
		return format.Invalidf("cannot skip %d lines", *o.SkipLines)
	}
	return nil
}

// source is a file whose types are known.
type source interface {
	// load appends each row to the builder of batch, and calls its endRow.
	load(ctx context.Context, batch *batcher) error
}

// Reader reads a table from CSV, TSV or JSON Lines.
type Reader struct {
	source source
	dt     dtype.DType
	notes  []string
}

// NewReader reads all of input to find the types of its columns. A byte order mark makes
// it UTF-16; otherwise it is UTF-8.
func NewReader(ctx context.Context, input io.ReadSeeker, f Format, o ReadOptions) (*Reader, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	s := &settler{options: o}
	var r Reader
	var err error
	switch f {
	case CSV, TSV:
		r.source, r.dt, err = surveyDelimited(ctx, input, f, s)
	case JSONLines:
		r.source, r.dt, err = surveyJSON(ctx, input, s)
	default:
		err = format.Invalidf("cannot read the format %q", f)
	}
	if err != nil {
		return nil, err
	}
	for _, given := range o.Schema {
		if _, err := r.dt.FieldIndex(given.Name); err != nil {
			return nil, err
		}
	}
	r.notes = s.notes
	return &r, nil
}

// DType returns the type of the rows, a struct.
func (r *Reader) DType() dtype.DType { return r.dt }

// Notes returns what a person should hear about how the input is read, such as that a
// title is skipped, or that one stray value makes a column text.
func (r *Reader) Notes() []string { return r.notes }

// Batches reads the input again and yields its rows. After an error it yields no more.
func (r *Reader) Batches(ctx context.Context) iter.Seq2[array.Array, error] {
	return func(yield func(array.Array, error) bool) {
		batch := &batcher{x: array.NewExec(ctx, format.Limits{}), dt: r.dt, yield: yield}
		err := r.source.load(ctx, batch)
		if err == nil {
			err = batch.flush()
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

var errStopped = errors.New("the caller has stopped")

// batcher cuts rows into batches.
type batcher struct {
	x     *array.Exec
	dt    dtype.DType
	yield func(array.Array, error) bool
	// rows is the builder of the current batch, if one has been started.
	rows *builder.Struct
	size int
}

// startRow calls bind if the row starts a new batch.
func (b *batcher) startRow(bind func(*builder.Struct) error) error {
	if b.rows != nil {
		return nil
	}
	b.rows, _ = builder.New(b.x.Fork(), b.dt).(*builder.Struct)
	return bind(b.rows)
}

// endRow takes about how many bytes the row has added.
func (b *batcher) endRow(size int) error {
	const batchRows, batchBytes = 16 << 10, 8 << 20
	b.rows.EndRows(1)
	if b.size += size; b.rows.Len() < batchRows && b.size < batchBytes {
		return nil
	}
	return b.flush()
}

func (b *batcher) flush() error {
	if b.rows == nil {
		return nil
	}
	a, err := b.rows.Finish()
	if b.rows, b.size = nil, 0; err == nil && !b.yield(a, nil) {
		return errStopped
	}
	return err
}

// valueBytes is about what a value takes in a batch, besides its text.
const valueBytes = 8

// givenType returns the type that the schema gives to a column.
func (o ReadOptions) givenType(name string) (dtype.DType, bool) {
	for _, f := range o.Schema {
		if f.Name == name {
			return f.DType, true
		}
	}
	return dtype.DType{}, false
}

func appendNullTo(b builder.Builder) error {
	if dt := b.DType(); !dt.Nullable() {
		return format.Invalidf("there is no value, and %s admits no null; %s would", dt, dt.AsNullable())
	}
	return b.AppendNulls(1)
}

func misfit(value []byte, dt dtype.DType) error {
	return format.Invalidf("%.40q is not a value of %s", value, dt.AsNonNullable())
}
