package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vortex/vortex/format"
)

const (
	maxRowBytes = 256 << 20
	maxColumns  = 1 << 16
	readBytes   = 1 << 20
)

// rewind returns the input from its start, as UTF-8 if it has a byte order mark.
func rewind(input io.ReadSeeker) (io.Reader, error) {
	_, err := input.Seek(0, io.SeekStart)
	return transform.NewReader(bufio.NewReaderSize(input, readBytes), unicode.BOMOverride(transform.Nop)), ioError(err)
}

// filling reads all that is asked for, so that a scanner goes over a long row few times.
type filling struct{ io.Reader }

func (r filling) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.Reader.Read(p[n:])
		n += more
	}
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, ioError(err)
}

// rowScanner cuts text into rows, and counts its lines.
type rowScanner struct {
	scanner *bufio.Scanner
	// line is where the current row starts, and lines how many come before the next.
	line, lines int
	invalid     error
}

func (s *rowScanner) start(r io.Reader, bufferBytes int, split bufio.SplitFunc) {
	s.scanner = bufio.NewScanner(filling{r})
	s.scanner.Buffer(make([]byte, bufferBytes), maxRowBytes)
	s.scanner.Split(split)
}

func (s *rowScanner) next() bool {
	// After a failed read, the scanner yields what it has, which may end in half a row.
	if s.line = s.lines + 1; !s.scanner.Scan() || s.scanner.Err() != nil {
		return false
	}
	s.lines++
	if !utf8.Valid(s.scanner.Bytes()) {
		s.invalid = format.Invalidf("line %d is not UTF-8: the file may be in Windows-1252 or Latin-1; save it as UTF-8", s.line)
	}
	return s.invalid == nil
}

func (s *rowScanner) err() error {
	switch err := s.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return format.Limitf("the row on line %d has more than %d MiB; a quote may be left open", s.line, maxRowBytes>>20)
	case err != nil:
		return err
	}
	return s.invalid
}

// lineEnd returns the length of the LF, CRLF or CR that data starts with, or 0 if more data is needed to tell.
func lineEnd(data []byte, atEOF bool) int {
	switch {
	case data[0] == '\r' && len(data) == 1 && !atEOF:
		return 0
	case bytes.HasPrefix(data, []byte("\r\n")):
		return 2
	}
	return 1
}

// splitLines is [bufio.ScanLines] for all three kinds of line end.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for i, c := range data {
		if c != '\n' && c != '\r' {
			continue
		}
		if size := lineEnd(data[i:], atEOF); size > 0 {
			return i + size, data[:i], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// checkIsText refuses a first row that has a NUL.
func checkIsText(row []byte) error {
	if bytes.IndexByte(row, 0) >= 0 {
		return format.Invalidf("it is not text, or is UTF-16 with no byte order mark; save it as UTF-8")
	}
	return nil
}
