package text

import (
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
)

// ReadOptions override what a [Reader] would find out for itself. The zero value is ready for use.
type ReadOptions struct {
	// Schema gives the types of some or all of the columns, by name. See [ParseSchema].
	Schema []dtype.Field
	// DateOrder settles dates such as 03/04/2024, and admits years of two digits.
	DateOrder DateOrder
	// Charset names the encoding of text that is not UTF-8 and has no byte order mark, as in "latin1".
	Charset string
	// OnePass takes the types from the first rows, and checks them while the rows are read. If they
	// are not those of the whole file, the batches end in an error, and must be read again without it.
	OnePass bool

	// The rest apply to CSV and TSV only.

	// Delimiter separates the cells.
	Delimiter byte
	// Quote encloses a cell, in place of the double quote. With NoQuotes, nothing does.
	Quote    byte
	NoQuotes bool
	// Escape makes text of a quote, a delimiter, a line end or another escape that follows it.
	Escape byte
	// DecimalMark is '.' or ','. The other may group thousands.
	DecimalMark byte
	// SkipLines is how many lines come before the header.
	SkipLines *int
	// NoHeader takes the first row for values, and names the columns column_1, column_2 and so on.
	NoHeader bool
	// KeepEmptyRows reads a row of empty cells as nulls. Without it, such a row is skipped with a note.
	KeepEmptyRows bool
	// Null is a cell that is null in any column, unless it is quoted.
	Null string
}

// Validate reports options that make no sense.
func (o ReadOptions) Validate() error {
	unfit := func(c byte) bool { return c > '~' || strings.IndexByte(" \r\n", c) >= 0 }
	switch {
	case o.DateOrder != "" && o.DateOrder != DayFirst && o.DateOrder != MonthFirst:
		return format.Invalidf("the date order is dmy or mdy, not %q", o.DateOrder)
	case o.DecimalMark != 0 && o.DecimalMark != '.' && o.DecimalMark != ',':
		return format.Invalidf("the decimal mark is a point or a comma, not %q", o.DecimalMark)
	case unfit(o.Delimiter) || o.Delimiter != 0 && (o.Delimiter == o.quote() || o.Delimiter == o.Escape):
		return format.Invalidf("%q cannot be the delimiter", o.Delimiter)
	case unfit(o.Quote) || unfit(o.Escape):
		return format.Invalidf("the quote and the escape are each one ASCII character, and no space")
	case o.SkipLines != nil && *o.SkipLines < 0:
		return format.Invalidf("cannot skip %d lines", *o.SkipLines)
	case o.Charset != "":
		_, err := charsetNamed(o.Charset)
		return err
	}
	return nil
}

func (o ReadOptions) quote() byte {
	switch {
	case o.NoQuotes:
		return 0
	case o.Quote != 0:
		return o.Quote
	}
	return '"'
}

// syntax returns that of a file with the given delimiter.
func (o ReadOptions) syntax(delimiter byte) syntax {
	// A quote that escapes a quote is the usual doubling.
	return syntax{delimiter: delimiter, quote: o.quote(), escape: pick(o.Escape == o.quote(), 0, o.Escape)}
}

// checkSchema refuses a schema that names a column that is not there.
func (o ReadOptions) checkSchema(dt dtype.DType) error {
	for _, given := range o.Schema {
		if _, err := dt.FieldIndex(given.Name); err != nil {
			return err
		}
	}
	return nil
}
