package text

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/support/pool"
)

const (
	maxRowBytes = 256 << 20
	maxColumns  = 1 << 16
	chunkBytes  = 1 << 20
)

// chunk is some whole rows of a file, which can be parsed apart from the others.
type chunk struct {
	data []byte
	// line is where the data starts, from 1.
	line int
	// buffer holds the data, and may be recycled once that is parsed.
	buffer []byte
}

// A cutter returns how many bytes of data are whole rows, which at the end of the file is all.
// It is given the rest again, with more behind it.
type cutter func(data []byte, atEOF bool) (int, error)

// textFile is bytes that can be read any number of times.
type textFile struct {
	open    func() (io.Reader, error)
	charset string
}

// decoded returns the file from its start, as UTF-8. A byte order mark wins over the charset.
func (f textFile) decoded() (io.Reader, error) {
	raw, err := f.open()
	if err != nil {
		return nil, ioError(err)
	}
	r := bufio.NewReader(raw)
	start, err := r.Peek(3)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, ioError(err)
	}
	switch {
	case f.charset != "":
		charset, err := charsetNamed(f.charset)
		if err != nil {
			return nil, err
		}
		return transform.NewReader(r, unicode.BOMOverride(charset.NewDecoder())), nil
	case len(start) > 0 && start[0] >= 0xef: // it may be a byte order mark
		return transform.NewReader(r, unicode.BOMOverride(transform.Nop)), nil
	}
	return r, nil
}

// readFull fills p, unless the file ends first.
func readFull(r io.Reader, p []byte) (n int, atEOF bool, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.Read(p[n:])
		n += more
	}
	if errors.Is(err, io.EOF) {
		return n, true, nil
	}
	return n, false, ioError(err)
}

// chunks cuts the file into pieces of about size bytes, or one row if that is longer.
func (f textFile) chunks(ctx context.Context, size int, cut cutter) iter.Seq2[chunk, error] {
	return func(yield func(chunk, error) bool) {
		r, err := f.decoded()
		var rest []byte
		for line, atEOF := 1, false; err == nil && !atEOF; {
			if len(rest) >= maxRowBytes {
				err = format.Limitf("the row on line %d has more than %d MiB; a quote may be left open", line, maxRowBytes>>20)
				break
			}
			buffer := pool.Get(min(max(size, 2*len(rest)), maxRowBytes))
			kept := copy(buffer, rest)
			var n, end int
			if n, atEOF, err = readFull(r, buffer[kept:]); err != nil {
				break
			}
			data := buffer[:kept+n]
			end, err = cut(data, atEOF)
			if err != nil {
				err = atLine(line+countLines(data[:end]), err)
			}
			if rest = data; end > 0 {
				rest = bytes.Clone(data[end:])
				c := chunk{data[:end], line, buffer}
				line += countLines(c.data)
				if !yield(c, nil) {
					return
				}
			}
			err = errors.Join(err, ctx.Err())
		}
		if err != nil {
			yield(chunk{}, err)
		}
	}
}

func (c chunk) recycle() { pool.Put(c.buffer) }

func countLines(data []byte) int {
	if n := bytes.Count(data, []byte{'\n'}); n > 0 {
		return n
	}
	return bytes.Count(data, []byte{'\r'})
}

// afterLastLine returns the position after the last line end that data is sure to hold whole.
func afterLastLine(data []byte) int {
	return 1 + bytes.LastIndexAny(bytes.TrimSuffix(data, []byte{'\r'}), "\r\n")
}

// lineEnd returns the length of the LF, CRLF or CR that data starts with.
func lineEnd(data []byte) int {
	if data[0] == '\r' && len(data) > 1 && data[1] == '\n' {
		return 2
	}
	return 1
}

// check refuses a chunk that is not text in the file's charset.
func (f textFile) check(c chunk) error {
	if kernel.IsASCII(c.data) {
		return nil
	}
	// A decoder puts U+FFFD for what it does not know, which only Unicode's own encodings can spell.
	if f.charset != "" && !strings.HasPrefix(strings.ToLower(f.charset), "utf") {
		if at := bytes.IndexRune(c.data, utf8.RuneError); at >= 0 {
			return format.Invalidf("line %d is not in %s; see ReadOptions.Charset", c.line+countLines(c.data[:at]), f.charset)
		}
	}
	if kernel.ValidUTF8(c.data) {
		return nil
	}
	if c.line == 1 {
		if err := checkIsText(c.data[:min(len(c.data), 16)]); err != nil {
			return err
		}
	}
	at := 0
	for r, size := utf8.DecodeRune(c.data); r != utf8.RuneError || size > 1; r, size = utf8.DecodeRune(c.data[at:]) {
		at += size
	}
	return format.Invalidf("line %d is not UTF-8: name its encoding, as in ReadOptions.Charset latin1", c.line+countLines(c.data[:at]))
}

// checkIsText refuses a first row that has a NUL.
func checkIsText(row []byte) error {
	if bytes.IndexByte(row, 0) >= 0 {
		return format.Invalidf("it is not text: it may be compressed, and lack .gz or .zst in its name, " +
			"or UTF-16 with no byte order mark, which needs ReadOptions.Charset")
	}
	return nil
}
