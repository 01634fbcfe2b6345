package text

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
)

// delimitedStyle writes CSV or TSV.
type delimitedStyle struct {
	WriteOptions
	delimiter byte
	special   [256]uint8 // 1 for the bytes that make a cell need quotes
	columns   []dtype.Field
}

func newDelimitedStyle(f Format, columns []dtype.Field, o WriteOptions) (*delimitedStyle, error) {
	// Quoting every likely delimiter keeps those who must guess it, and spreadsheets, from splitting a cell.
	s, special := &delimitedStyle{WriteOptions: o, delimiter: ',', columns: columns}, "\"\r\n"+delimiters
	if f == TSV {
		// With one column, no tab shows that the others are text.
		s.delimiter, special = '\t', pick(len(columns) == 1, special, "\"\r\n\t")
	}
	if o.Delimiter != 0 {
		// Numbers and times are written without quotes, so the delimiter must not be part of one.
		if c := o.Delimiter; c > '~' || isDigit(c) || unicode.IsLetter(rune(c)) || strings.IndexByte("\" \r\n.:+-", c) >= 0 {
			return nil, format.Invalidf("%q cannot be the delimiter of what is written", c)
		}
		s.delimiter, special = o.Delimiter, special+string(rune(o.Delimiter))
	}
	if strings.ContainsAny(o.Null, special) {
		return nil, format.Invalidf("the text of a null, %q, cannot hold a quote, a delimiter or a line end", o.Null)
	}
	for i := range len(special) {
		s.special[special[i]] = 1
	}
	return s, nil
}

func (s *delimitedStyle) header() (dst []byte) {
	for i, c := range s.columns {
		if i > 0 {
			dst = append(dst, s.delimiter)
		}
		dst = s.appendText(dst, []byte(c.Name))
	}
	return append(dst, '\n')
}

func (s *delimitedStyle) rows(p *printing, table *array.Struct) printer {
	columns := p.columns(table)
	for i, c := range columns {
		if texts, ok := table.Fields()[i].(*array.Bytes); ok && texts.DType().Kind() == dtype.KindUTF8 {
			columns[i].print = func(dst []byte, row int) []byte { return s.appendText(dst, texts.At(row)) }
		} else if dt := s.columns[i].DType; !isNumeric(dt) && !isTemporal(dt) {
			var text []byte
			columns[i].print = func(dst []byte, row int) []byte {
				text = c.print(text[:0], row)
				return s.appendText(dst, text)
			}
		}
	}
	// Readers skip a line that has nothing in it, so a row of nulls gets a pair of quotes:
	// if possible in a column where those cannot mean empty text.
	marked := max(0, slices.IndexFunc(s.columns, func(c dtype.Field) bool { return !c.DType.Storage().IsBytes() }))
	return func(dst []byte, row int) []byte {
		start := len(dst)
		for i, c := range columns {
			if i > 0 {
				dst = append(dst, s.delimiter)
			}
			if c.valid.IsValid(row) {
				dst = c.print(dst, row)
			} else {
				dst = append(dst, s.Null...)
			}
		}
		if len(dst)-start == len(columns)-1 {
			dst = slices.Insert(dst, start+marked, '"', '"')
		}
		return append(dst, '\n')
	}
}

func (s *delimitedStyle) appendText(dst, text []byte) []byte {
	escaped := s.EscapeFormulas && isFormula(text)
	if !escaped && !s.needsQuotes(text) {
		return append(dst, text...)
	}
	if dst = append(dst, '"'); escaped {
		dst = append(dst, '\'')
	}
	for at := bytes.IndexByte(text, '"'); at >= 0; at = bytes.IndexByte(text, '"') {
		dst, text = append(append(dst, text[:at+1]...), '"'), text[at+1:]
	}
	dst = append(dst, text...)
	return append(dst, '"')
}

func (s *delimitedStyle) needsQuotes(text []byte) bool {
	var special uint8
	for _, c := range text {
		special |= s.special[c]
	}
	return special != 0 || len(text) == 0 || len(trimmed(text)) < len(text) || string(text) == s.Null || text[0] == 0xef && bytes.HasPrefix(text, []byte("\ufeff"))
}

func isFormula(text []byte) bool {
	text = bytes.TrimLeft(text, " \n")
	return len(text) > 0 && strings.IndexByte("=+-@\t\r", text[0]) >= 0
}

func (*delimitedStyle) finish(dst []byte) []byte { return dst }
