package text

import (
	"bytes"
	"io"

	"github.com/vortex/vortex/format"
)

// cell is a field of a CSV row, without its quotes.
type cell struct {
	text   []byte
	quoted bool
}

// cellScanner cuts CSV or TSV into cells. Unlike encoding/csv, it tells "" from an empty
// cell, keeps a CR within quotes, and takes a lone CR for a line end.
type cellScanner struct {
	rowScanner
	delimiter byte
	// padded says that spaces after a delimiter belong to it.
	padded bool
	// cells are valid until the next row.
	cells []cell
}

func newCellScanner(r io.Reader, bufferBytes int, delimiter byte, padded bool) *cellScanner {
	s := &cellScanner{delimiter: delimiter, padded: padded}
	s.start(r, bufferBytes, s.split)
	return s
}

func (s *cellScanner) split(data []byte, atEOF bool) (advance int, row []byte, err error) {
	s.cells = s.cells[:0]
	for at := 0; len(data) > 0; at++ {
		c, size, err := s.cell(data[at:], atEOF)
		at += size
		switch {
		case err != nil || at == len(data) && !atEOF:
			return 0, nil, err
		case len(s.cells) == maxColumns:
			return 0, nil, format.Limitf("line %d has more than %d cells", s.line, maxColumns)
		}
		if s.cells = append(s.cells, c); at < len(data) && data[at] == s.delimiter {
			continue
		}
		if at < len(data) {
			if advance = lineEnd(data[at:], atEOF); advance == 0 {
				break
			}
		}
		s.unquote()
		return at + advance, data[:at], nil
	}
	return 0, nil, nil
}

// cell returns the cell that data starts with, and its size, which is all of data if it may go on.
func (s *cellScanner) cell(data []byte, atEOF bool) (c cell, end int, err error) {
	start := skipSpaces(data, 0)
	if start < len(data) && data[start] == '"' {
		closing := closingQuote(data, start+1)
		switch end = skipSpaces(data, min(closing+1, len(data))); {
		case end == len(data) && !atEOF:
			return c, end, nil
		case closing < len(data) && (end == len(data) || s.ends(data[end])):
			return cell{data[start+1 : closing], true}, end, nil
		case s.delimiter == '\t' || start > 0 && !s.padded: // many TSV files know nothing of quoting
		case closing == len(data):
			return c, 0, format.Invalidf("line %d, column %d: a quote is never closed; the file may be cut short", s.line, len(s.cells)+1)
		default:
			return c, 0, format.Invalidf(`line %d, column %d: text follows a closing quote; within quotes, a quote is written ""`, s.line, len(s.cells)+1)
		}
	}
	for end = start; end < len(data) && !s.ends(data[end]); {
		end++
	}
	if !s.padded {
		start = 0
	}
	return cell{text: data[start:end]}, end, nil
}

func (s *cellScanner) ends(c byte) bool { return c == s.delimiter || c == '\n' || c == '\r' }

func skipSpaces(data []byte, at int) int {
	for at < len(data) && data[at] == ' ' {
		at++
	}
	return at
}

// closingQuote returns the position of the next quote that is not doubled, or the length of data.
func closingQuote(data []byte, at int) int {
	for {
		i := bytes.IndexByte(data[at:], '"')
		if i < 0 {
			return len(data)
		}
		if at += i; at+1 == len(data) || data[at+1] != '"' {
			return at
		}
		at += 2
	}
}

// unquote undoubles the quotes of a whole row, and counts the line ends within them.
func (s *cellScanner) unquote() {
	for i, c := range s.cells {
		if !c.quoted {
			continue
		}
		s.lines += bytes.Count(c.text, []byte{'\n'})
		if bytes.IndexByte(c.text, '"') >= 0 {
			s.cells[i].text = bytes.ReplaceAll(c.text, []byte(`""`), []byte(`"`))
		}
	}
}

func (c cell) isBlank() bool { return !c.quoted && len(bytes.TrimSpace(c.text)) == 0 }

// extent returns the number of cells up to the last that is not blank.
func extent(cells []cell) int {
	n := len(cells)
	for n > 0 && cells[n-1].isBlank() {
		n--
	}
	return n
}
