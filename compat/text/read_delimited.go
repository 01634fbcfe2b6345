package text

import (
	"bytes"
	"context"
	"fmt"
	"iter"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
)

// delimitedFile is a CSV or TSV file.
type delimitedFile struct {
	textFile
	dialect
	header
	options ReadOptions
}

// delimitedFindings are what the rows of a CSV or TSV file show, beside their types.
type delimitedFindings struct {
	// width is the most cells in a row, up to its last that is not blank.
	width int
	// emptyRows counts those that are skipped, and lastBlanks the empty lines after the last value of one column.
	emptyRows, lastBlanks int
	// swallowed is a quoted cell of a TSV file that may be rows between two stray quotes.
	swallowed sighting
}

func (f *delimitedFindings) merge(later delimitedFindings) {
	if later.width > 0 {
		f.lastBlanks = 0
	}
	f.width = max(f.width, later.width)
	f.emptyRows += later.emptyRows
	f.lastBlanks += later.lastBlanks
	f.swallowed.merge(later.swallowed, "")
}

func openDelimited(ctx context.Context, file textFile, kind Format, o ReadOptions) (*delimitedFile, error) {
	text, err := file.decoded()
	if err != nil {
		return nil, err
	}
	head := make([]byte, chunkBytes)
	n, _, err := readFull(text, head)
	if err != nil {
		return nil, err
	}
	f := &delimitedFile{textFile: file, dialect: sniff(head[:n], kind, o), options: o}
	for _, err := range f.chunks(ctx, nil) { // finding the first row of values reads the header
		return f, err
	}
	return f, nil
}

func (f *delimitedFile) chunks(ctx context.Context, _ *settled) iter.Seq2[chunk, error] {
	// Each column costs a little in each chunk, so a wide file gets longer ones.
	const bytesOfColumn, longest = 4 << 10, 8 << 20
	size := min(max(len(f.names)*bytesOfColumn, chunkBytes), longest)
	return func(yield func(chunk, error) bool) {
		started := false
		for c, err := range f.textFile.chunks(ctx, size, f.cutter()) {
			if err == nil && !started {
				c, started, err = f.skipHeader(c)
			}
			if (started || err != nil) && !yield(c, err) || err != nil {
				return
			}
		}
		if !started {
			yield(chunk{}, format.Invalidf("it is empty"))
		}
	}
}

// skipHeader returns what follows the header, if that is in the chunk. It reads the names the first time.
func (f *delimitedFile) skipHeader(c chunk) (rest chunk, found bool, err error) {
	if err := f.check(c); err != nil {
		return c, false, err
	}
	s := f.scan(c)
	for start := 0; s.next(); start = s.at {
		if s.line <= f.skip || extent(s.cells) == 0 {
			continue
		}
		if f.names == nil {
			f.header = newHeader(s.cells, f.options.NoHeader)
			err = checkIsText(c.data[start:s.at])
		}
		if f.options.NoHeader {
			return chunk{c.data[start:], s.line, c.buffer}, true, err
		}
		return chunk{c.data[s.at:], s.nextLine, c.buffer}, true, err
	}
	return c, false, s.err
}

func (f *delimitedFile) start() *findings {
	columns := new(shape)
	for _, name := range f.names {
		columns.addField(name)
	}
	return &findings{columns: columns}
}

// rowTaker surveys or appends the rows of one chunk, or does both.
type rowTaker struct {
	*delimitedFile
	found   *findings
	rows    *builder.Struct
	fillers []cellFiller
	scratch number
}

func (f *delimitedFile) parse(c chunk, found *findings, rows *builder.Struct, known *settled) error {
	if err := f.check(c); err != nil {
		return err
	}
	t := rowTaker{delimitedFile: f, found: found, rows: rows}
	if rows != nil {
		if err := t.bind(known, c); err != nil {
			return err
		}
	}
	s := f.scan(c)
	for s.next() {
		width := extent(s.cells)
		switch keep := f.options.KeepEmptyRows; {
		case width > 0:
		case len(f.names) == 1 && !keep: // an empty line among the values is how a null is written
			found.lastBlanks++
			continue
		case len(f.names) > 1 && len(s.cells) == 1:
			continue
		case !keep:
			found.emptyRows++
			continue
		}
		for ; found.lastBlanks > 0; found.lastBlanks-- {
			if err := t.take(nil, s.line-found.lastBlanks); err != nil {
				return err
			}
		}
		if width > 0 && len(s.cells) < f.needed || width > len(f.names) {
			return format.Invalidf("line %d does not have the %d cells of the first row, but %d, from %.20q; the delimiter is taken to be %q "+
				"(see ReadOptions.Delimiter, ReadOptions.Quote, ReadOptions.Escape and ReadOptions.SkipLines)",
				s.line, len(f.names), len(s.cells), s.cells[0].text, f.delimiter)
		}
		found.width = max(found.width, width)
		if f.delimiter == '\t' && s.nextLine > s.line+1 {
			found.seeLongRow(s.cells, s.line)
		}
		if err := t.take(s.cells[:min(len(s.cells), len(f.names))], s.line); err != nil {
			return err
		}
	}
	return s.err
}

func (f *delimitedFindings) seeLongRow(cells []cell, line int) {
	for _, c := range cells {
		if bytes.IndexByte(c.text, '\n') >= 0 && bytes.Count(c.text, []byte{'\t'}) >= max(1, len(cells)-1) {
			f.swallowed.note(line, c.text)
		}
	}
}

func (t *rowTaker) bind(known *settled, c chunk) (err error) {
	// Quoted line ends and empty lines make this too many, but a row has a byte for each cell.
	rows := min(countLines(c.data), len(c.data)/len(t.names)) + 1
	t.fillers = make([]cellFiller, len(known.dt.Fields()))
	for i, sp := range known.spellings {
		if t.fillers[i], err = newCellFiller(t.rows.Field(i), sp); err != nil {
			return err
		}
	}
	return t.rows.Grow(rows)
}

func (t *rowTaker) take(cells []cell, line int) error {
	for i := range max(len(cells), len(t.fillers)) {
		var c cell
		var g *guess
		var f *cellFiller
		if i < len(cells) {
			c = cells[i]
		}
		if columns := t.found.columns; columns != nil && !columns.fields[i].isText {
			g = &columns.fields[i].guess
		}
		if i < len(t.fillers) {
			f = &t.fillers[i]
		}
		isNull := c.isNull(t.options.Null)
		if g != nil && !isNull && t.see(g, c, line, f) || f == nil {
			continue
		}
		if err := f.take(c, isNull); err != nil {
			return fmt.Errorf("line %d, column %q: %w", line, t.names[i], err)
		}
	}
	if t.rows != nil {
		t.rows.EndRows(1)
	}
	return nil
}

// see adds a cell to a guess. It reports whether the cell has also been appended, as a plain number is, to parse it only once.
func (t *rowTaker) see(g *guess, c cell, line int, f *cellFiller) (appended bool) {
	if g.isNumber {
		if plain, ok := parsePlain(c.text); ok && g.seePlain(plain) {
			return f != nil && f.plain.append(plain)
		}
	}
	if s := trimmed(c.text); !isMissing(s) {
		g.seeCell(s, line, &t.scratch)
	}
	return false
}

func (f *delimitedFile) settle(own *findings, columns *shape, s *settler) (_ dtype.DType, err error) {
	s.delimiter = f.delimiter
	s.learn(columns)
	if f.title != "" {
		s.notef("the header is on line %d, and the title above it, %.40q, is skipped; ReadOptions.SkipLines 0 keeps it", f.skip+1, f.title)
	}
	// A delimiter at the end of each line makes no column.
	fields := make([]dtype.Field, max(own.width, f.needed))
	for i, name := range f.names[:len(fields)] {
		column := columns.byName[name]
		dt, given := s.given[name]
		var sp spelling
		if given {
			sp, err = s.spell(name, &column.guess, dt)
		} else {
			dt, sp, err = s.infer(name, &column.guess)
		}
		if err != nil {
			return dt, err
		}
		fields[i], s.spellings = dtype.Field{Name: name, DType: dt}, append(s.spellings, sp)
	}
	f.noteHeader(own.columns, s)
	if n := own.emptyRows + own.lastBlanks; n > 0 {
		s.notef("%d empty %s skipped; ReadOptions.KeepEmptyRows reads such a row as nulls", n, pick(n == 1, "row is", "rows are"))
	}
	if own.swallowed.seen() {
		s.notef("the quoted cell %s holds line ends and tabs; if quotes are text here, pass ReadOptions.Quote none", own.swallowed)
	}
	return dtype.Struct(fields...), nil
}

// isNull reports whether a cell is null in any column.
func (c cell) isNull(null string) bool {
	return !c.quoted && (len(c.text) == 0 || string(c.text) == null)
}

// isMissing reports whether a trimmed cell is null in a column that is not text.
func isMissing(s []byte) bool {
	return len(s) == 0 || !isDigit(s[0]) && isOneOf(s, "NA", "N/A", "#N/A", "NULL", `\N`)
}
