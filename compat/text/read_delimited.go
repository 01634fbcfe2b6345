package text

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
)

// delimitedFile is a CSV or TSV file.
type delimitedFile struct {
	dialect
	input   io.ReadSeeker
	options ReadOptions
	// names has a name for each cell of the header. A row needs cells up to the last that was not blank.
	names     []string
	needed    int
	spellings []spelling
}

func surveyDelimited(ctx context.Context, input io.ReadSeeker, f Format, s *settler) (source, dtype.DType, error) {
	text, err := rewind(input)
	if err != nil {
		return nil, dtype.DType{}, err
	}
	head, err := io.ReadAll(io.LimitReader(text, readBytes))
	if err != nil {
		return nil, dtype.DType{}, ioError(err)
	}
	file := &delimitedFile{dialect: sniff(head, f, s.options), input: input, options: s.options}
	if s.delimiter = file.delimiter; file.title != "" {
		s.notef("the header is on line %d, and the title above it, %.40q, is skipped; --skip-lines 0 keeps it", file.skip+1, file.title)
	}
	guesses, err := file.guess(ctx)
	if err != nil {
		return nil, dtype.DType{}, err
	}
	dt, err := file.settle(guesses, s)
	return file, dt, err
}

func (f *delimitedFile) guess(ctx context.Context) (guesses []guess, err error) {
	var scratch number
	width := 0
	err = f.eachRow(ctx, func(cells []cell, line int) error {
		if guesses == nil {
			guesses = make([]guess, len(f.names))
		}
		width = max(width, extent(cells))
		for i, c := range cells {
			if s := bytes.TrimSpace(c.text); !f.isNull(c) && !isMissing(s) {
				guesses[i].seeCell(s, line, &scratch)
			}
		}
		return nil
	})
	// A delimiter at the end of each line makes no column.
	f.names = f.names[:max(width, f.needed)]
	if guesses == nil {
		guesses = make([]guess, len(f.names))
	}
	return guesses[:len(f.names)], err
}

// isNull reports whether a cell is null in any column.
func (f *delimitedFile) isNull(c cell) bool {
	return !c.quoted && (len(c.text) == 0 || string(c.text) == f.options.Null)
}

// isMissing reports whether a trimmed cell is null in a column that is not text.
func isMissing(s []byte) bool {
	return len(s) == 0 || !isDigit(s[0]) && isOneOf(s, "NA", "N/A", "#N/A", "NULL", `\N`)
}

func (f *delimitedFile) settle(guesses []guess, s *settler) (_ dtype.DType, err error) {
	for i := range guesses {
		s.learn(&guesses[i])
	}
	fields := make([]dtype.Field, len(guesses))
	f.spellings = make([]spelling, len(guesses))
	for i, name := range f.names {
		dt, given := f.options.givenType(name)
		if given {
			f.spellings[i], err = s.spell(name, &guesses[i], dt)
		} else {
			dt, f.spellings[i], err = s.infer(name, &guesses[i])
		}
		if err != nil {
			return dt, err
		}
		fields[i] = dtype.Field{Name: name, DType: dt}
	}
	if !f.options.NoHeader && !slices.ContainsFunc(f.names, func(name string) bool { return !new(number).parse([]byte(name), '.') }) {
		s.notef("the header has only numbers; if they are values, use --no-header")
	}
	return dtype.Struct(fields...), nil
}

// eachRow reads the header, unless it has been read before, and calls use on each row of values.
func (f *delimitedFile) eachRow(ctx context.Context, use func(cells []cell, line int) error) error {
	text, err := rewind(f.input)
	if err != nil {
		return err
	}
	s := newCellScanner(text, readBytes, f.delimiter, f.padded)
	started, blanks := false, 0
	for s.next() && ctx.Err() == nil {
		switch {
		case s.line <= f.skip:
			continue
		case extent(s.cells) == 0:
			blanks++
			continue
		case !started:
			if err := f.readHeader(s); err != nil {
				return err
			}
			if started, blanks = true, 0; !f.options.NoHeader {
				continue
			}
		}
		// With one column, an empty line among the values is how a null is written.
		for ; blanks > 0 && len(f.names) == 1; blanks-- {
			if err := use([]cell{{}}, s.line-blanks); err != nil {
				return err
			}
		}
		if len(s.cells) < f.needed || extent(s.cells) > len(f.names) {
			return format.Invalidf("line %d does not have the %d cells of the first row, but %d; the delimiter is taken to be %q (see --delimiter and --skip-lines)",
				s.line, len(f.names), len(s.cells), f.delimiter)
		}
		if err := use(s.cells[:min(len(s.cells), len(f.names))], s.line); err != nil {
			return err
		}
	}
	if err := cmp.Or(ctx.Err(), s.err()); err != nil || started {
		return err
	}
	return format.Invalidf("it is empty")
}

func (f *delimitedFile) readHeader(s *cellScanner) error {
	if f.names != nil {
		return nil
	}
	f.needed = extent(s.cells)
	for i, c := range s.cells {
		name := string(pick(c.quoted, c.text, bytes.TrimSpace(c.text)))
		if name == "" || f.options.NoHeader {
			name = fmt.Sprintf("column_%d", i+1)
		}
		f.names = append(f.names, name)
	}
	return checkIsText(s.scanner.Bytes())
}

func (f *delimitedFile) load(ctx context.Context, batch *batcher) error {
	fillers := make([]func(cell) error, len(f.names))
	bind := func(rows *builder.Struct) (err error) {
		for i := 0; i < len(fillers) && err == nil; i++ {
			fillers[i], err = f.cellFiller(rows.Field(i), f.spellings[i])
		}
		return err
	}
	return f.eachRow(ctx, func(cells []cell, line int) error {
		if err := batch.startRow(bind); err != nil {
			return err
		}
		size := 0
		for i, fill := range fillers {
			var c cell
			if i < len(cells) {
				c = cells[i]
			}
			if err := fill(c); err != nil {
				return fmt.Errorf("line %d, column %q: %w", line, f.names[i], err)
			}
			size += valueBytes + len(c.text)
		}
		return batch.endRow(size)
	})
}

func (f *delimitedFile) cellFiller(b builder.Builder, sp spelling) (func(cell) error, error) {
	isText := b.DType().Kind() == dtype.KindUTF8
	fill := newFiller(b, sp)
	if fill == nil { // a nested value is JSON
		nested, err := newJSONFiller(b, &shape{spelling: sp})
		if err != nil {
			return nil, err
		}
		fill = func(s []byte) bool { return checkJSON(s) == nil && nested(s) == nil }
	}
	return func(c cell) error {
		s := c.text
		if !isText {
			s = bytes.TrimSpace(s)
		}
		switch {
		case f.isNull(c) && isText && !b.DType().Nullable():
			fill(s)
		case f.isNull(c), !isText && isMissing(s):
			return appendNullTo(b)
		case !fill(s):
			return misfit(s, b.DType())
		}
		return nil
	}, nil
}
