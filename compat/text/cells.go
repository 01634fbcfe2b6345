package text

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/vortex/vortex/format"
)

// cell is a field of a CSV row, without its quotes.
type cell struct {
	text   []byte
	quoted bool
}

// syntax is how the cells of a CSV or TSV file are set apart. A quote or an escape of 0 is none.
type syntax struct {
	delimiter, quote, escape byte
	// padded says that spaces after a delimiter belong to it.
	padded bool
}

// cellScanner cuts whole rows into cells. Unlike encoding/csv, it tells "" from an empty
// cell, keeps a CR within quotes, and takes a lone CR for a line end.
type cellScanner struct {
	syntax
	data []byte
	at   int
	// line is where the current row starts, and nextLine where the next does.
	line, nextLine int
	// cells are valid until the next row.
	cells []cell
	err   error
}

func (sy syntax) scan(c chunk) *cellScanner {
	return &cellScanner{syntax: sy, data: c.data, nextLine: c.line}
}

func (s *cellScanner) next() bool {
	data, at := s.data, s.at
	if at == len(data) {
		return false
	}
	s.cells, s.line = s.cells[:0], s.nextLine
	for {
		if at < len(data) && (data[at] == s.quote || data[at] == ' ' || s.escape != 0) {
			if at = s.takeUnusual(at); s.err != nil {
				return false
			}
		} else {
			end := s.plainEnd(data, at)
			s.cells = append(s.cells, cell{text: data[at:end]})
			at = end
		}
		if at == len(data) || data[at] != s.delimiter {
			break
		}
		at++
		if len(s.cells) == maxColumns {
			s.err = format.Limitf("line %d has more than %d cells", s.line, maxColumns)
			return false
		}
	}
	if at < len(data) {
		at += lineEnd(data[at:])
	}
	s.at = at
	s.nextLine++
	return true
}

const lowBits, highBits = 0x0101010101010101, 0x8080808080808080

// matches has a high bit in the first byte of word that is c, and none before it.
func matches(word uint64, c byte) uint64 {
	word ^= lowBits * uint64(c)
	return (word - lowBits) &^ word & highBits
}

// plainEnd returns the position of the next delimiter or line end, or the length of data.
func (sy *syntax) plainEnd(data []byte, at int) int {
	for ; at+8 <= len(data); at += 8 {
		word := binary.LittleEndian.Uint64(data[at:])
		if found := matches(word, sy.delimiter) | matches(word, '\n') | matches(word, '\r'); found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(data) && !sy.ends(data[at]) {
		at++
	}
	return at
}

func (sy *syntax) ends(c byte) bool { return c == sy.delimiter || c == '\n' || c == '\r' }

// takeUnusual takes a cell that may have quotes, escapes or padding, and returns its end.
func (s *cellScanner) takeUnusual(at int) (end int) {
	data, start := s.data, skipSpaces(s.data, at)
	if s.quote != 0 && start < len(data) && data[start] == s.quote {
		closing, escaped := s.closingQuote(data, start+1)
		switch end = skipSpaces(data, min(closing+1, len(data))); {
		case closing < len(data) && (end == len(data) || s.ends(data[end])):
			text := data[start+1 : closing]
			s.countLinesIn(text)
			if escaped {
				text = s.unescape(text, true)
			}
			s.cells = append(s.cells, cell{text, true})
			return end
		case s.takesStrayQuotes(start > at):
		case closing == len(data):
			s.err = format.Invalidf("line %d, column %d: a quote is never closed; the file may be cut short, or need ReadOptions.Quote none",
				s.line, len(s.cells)+1)
		default:
			s.err = format.Invalidf("line %d, column %d: text follows a closing quote; a quote within quotes is doubled, "+
				"unless ReadOptions.Escape or ReadOptions.Quote says otherwise", s.line, len(s.cells)+1)
		}
	}
	if !s.padded {
		start = at
	}
	if s.escape == 0 {
		end = s.plainEnd(data, start)
		s.cells = append(s.cells, cell{text: data[start:end]})
		return end
	}
	for end = start; end < len(data) && !s.ends(data[end]); end++ {
		if data[end] == s.escape && end+1 < len(data) {
			end++
		}
	}
	s.countLinesIn(data[start:end])
	s.cells = append(s.cells, cell{text: s.unescape(data[start:end], false)})
	return end
}

func (s *cellScanner) countLinesIn(text []byte) {
	if bytes.IndexByte(text, '\n') >= 0 {
		s.nextLine += countLines(text)
	}
}

// takesStrayQuotes reports whether a quote that opens no whole cell is text. Many TSV files know nothing of quoting.
func (sy *syntax) takesStrayQuotes(afterSpace bool) bool {
	return sy.delimiter == '\t' || afterSpace && !sy.padded
}

func skipSpaces(data []byte, at int) int {
	for at < len(data) && data[at] == ' ' {
		at++
	}
	return at
}

// closingQuote returns the position of the next quote that is neither doubled nor escaped,
// or the length of data, and whether the text before it has to be unescaped.
func (sy *syntax) closingQuote(data []byte, at int) (closing int, escaped bool) {
	for start := at; ; {
		i := bytes.IndexByte(data[at:], sy.quote)
		if i < 0 {
			return len(data), escaped
		}
		at += i
		switch {
		case sy.isEscaped(data[start:at]):
			at++
		case at+1 < len(data) && data[at+1] == sy.quote:
			at += 2
		default:
			return at, escaped || sy.escape != 0
		}
		escaped = true
	}
}

// isEscaped reports whether what follows the given text is escaped by it.
func (sy *syntax) isEscaped(before []byte) bool {
	n := 0
	for sy.escape != 0 && n < len(before) && before[len(before)-1-n] == sy.escape {
		n++
	}
	return n%2 == 1
}

// unescape drops each escape that stands before a byte with a meaning, and within quotes one of each two quotes.
func (sy *syntax) unescape(text []byte, quoted bool) []byte {
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if c := text[i]; i+1 < len(text) {
			next := text[i+1]
			if quoted && c == sy.quote || sy.escape != 0 && c == sy.escape && (next == c || next == sy.quote || sy.ends(next)) {
				i++
			}
		}
		plain = append(plain, text[i])
	}
	return plain
}

// cutter returns a cutter that finds the rows as a scanner would, but looks only at the quotes.
func (sy syntax) cutter() cutter {
	var quoted [][2]int
	return func(data []byte, atEOF bool) (int, error) {
		if atEOF {
			return len(data), nil
		}
		quoted = sy.findQuoted(data, quoted[:0])
		// A CR at the very end may be half of a line end.
		end := len(bytes.TrimSuffix(data, []byte{'\r'}))
		for {
			if end = bytes.LastIndexAny(data[:end], "\r\n"); end < 0 {
				return 0, nil
			}
			for len(quoted) > 0 && quoted[len(quoted)-1][0] > end {
				quoted = quoted[:len(quoted)-1]
			}
			switch {
			case len(quoted) > 0 && end < quoted[len(quoted)-1][1]:
				end = quoted[len(quoted)-1][0]
			case !sy.isEscaped(data[:end]):
				return end + 1, nil
			}
		}
	}
}

// findQuoted appends the start and the end of each quoted cell. One that may go on ends with the data.
func (sy *syntax) findQuoted(data []byte, spans [][2]int) [][2]int {
	for at := 0; sy.quote != 0 && at < len(data); {
		i := bytes.IndexByte(data[at:], sy.quote)
		if i < 0 {
			break
		}
		opening := at + i
		at = opening + 1
		start := opening
		for start > 0 && data[start-1] == ' ' {
			start--
		}
		if start > 0 && (!sy.ends(data[start-1]) || sy.isEscaped(data[:start-1])) {
			continue
		}
		closing, _ := sy.closingQuote(data, at)
		end := skipSpaces(data, min(closing+1, len(data)))
		if end == len(data) || sy.ends(data[end]) || !sy.takesStrayQuotes(start < opening) {
			spans, at = append(spans, [2]int{opening, end}), end
		}
	}
	return spans
}

func (c cell) isBlank() bool { return !c.quoted && len(trimmed(c.text)) == 0 }

// trimmed is [bytes.TrimSpace], quick where there is nothing to trim.
func trimmed(s []byte) []byte {
	if len(s) > 0 && s[0]-'!' < 0x5f && s[len(s)-1]-'!' < 0x5f {
		return s
	}
	return bytes.TrimSpace(s)
}

// extent returns the number of cells up to the last that is not blank.
func extent(cells []cell) int {
	n := len(cells)
	for n > 0 && cells[n-1].isBlank() {
		n--
	}
	return n
}
