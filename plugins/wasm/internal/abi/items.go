// Package abi reads and writes the messages between a host and a WebAssembly module, for both
// ends. docs/webassembly-abi.md defines them. It trusts nothing that it reads.
package abi

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/vortex/vortex/plugins/internal/foreign"
)

// Writer gathers a message. It keeps the bytes that it is given, and copies none that are long.
type Writer struct {
	pieces [][]byte
	open   []byte
}

// Pieces returns the message.
func (w *Writer) Pieces() [][]byte { return append(w.pieces, w.open) }

// Int adds a number.
func (w *Writer) Int(n int) { w.open = binary.LittleEndian.AppendUint64(w.open, uint64(n)) }

// Bool adds 0 or 1.
func (w *Writer) Bool(set bool) {
	n := 0
	if set {
		n = 1
	}
	w.Int(n)
}

// Bytes adds a length and so many bytes.
func (w *Writer) Bytes(b []byte) {
	const worthCopying = 256
	w.Int(len(b))
	if len(b) <= worthCopying {
		w.open = append(w.open, b...)
	} else {
		w.pieces, w.open = append(w.pieces, w.open, b), nil
	}
}

// Text is [Writer.Bytes] for a string.
func (w *Writer) Text(s string) { w.Bytes([]byte(s)) }

func writeList[T any](w *Writer, items []T, write func(T)) {
	w.Int(len(items))
	for _, item := range items {
		write(item)
	}
}

func writeNames[T ~string](w *Writer, names []T) {
	writeList(w, names, func(name T) { w.Text(string(name)) })
}

// Reader takes a message apart. After the first error it gives zeros.
type Reader struct {
	rest  []byte
	items int
	err   error
}

// NewReader returns a reader whose results share the memory of message.
func NewReader(message []byte) *Reader { return &Reader{rest: message} }

var errCutShort = errors.New("a length passes the end of the message")

// End returns the first error, or one for bytes that are left over.
func (r *Reader) End() error {
	if r.err == nil && len(r.rest) > 0 {
		return fmt.Errorf("%d bytes follow the message", len(r.rest))
	}
	return r.err
}

func (r *Reader) fail(err error) { r.err = cmp.Or(r.err, err) }

// Signed takes a number that may be negative.
func (r *Reader) Signed() int64 {
	if len(r.rest) < 8 {
		r.fail(errCutShort)
	}
	if r.err != nil {
		return 0
	}
	n := binary.LittleEndian.Uint64(r.rest)
	r.rest = r.rest[8:]
	return int64(n)
}

// Int takes a count.
func (r *Reader) Int() int { return foreign.Count(uint64(r.Signed())) }

// Bool takes a flag.
func (r *Reader) Bool() bool { return r.Signed() != 0 }

// Bytes takes a length and so many bytes.
func (r *Reader) Bytes() []byte {
	n := r.Int()
	if n > len(r.rest) {
		r.fail(errCutShort)
		return nil
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

// Text is [Reader.Bytes] for a string.
func (r *Reader) Text() string { return string(r.Bytes()) }

// maxItems stops a message of tiny items from growing many times over when it is read.
const maxItems = 1 << 16

func readList[T any](r *Reader, read func() T) (items []T) {
	for n := r.Int(); n > 0 && r.err == nil; n-- {
		r.items++
		if r.items > maxItems {
			r.fail(fmt.Errorf("the lists of a message have more than %d items", maxItems))
		}
		items = append(items, read())
	}
	return items
}

func readNames[T ~string](r *Reader) []T { return foreign.Convert[T](readList(r, r.Text)) }
