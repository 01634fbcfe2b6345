// Package fsst implements FSST, a string codec that replaces substrings with
// one-byte indexes, or codes, into a table of symbols. Code 255 is an escape:
// the byte after it stands for itself.
//
// A stored table is 8 bytes for each symbol, and apart from them a byte for each
// symbol's length. The reference refuses a table unless:
//
//   - it has at most 255 symbols, each of 1 to 8 bytes;
//   - they are ordered by length: 2 to 8, then 1.
//
// It tests equality by rebuilding its compressor from the table, encoding the
// constant and comparing codes. That panics or gives wrong answers unless:
//
//   - no two symbols of 3 bytes or more share a slot of its hash table, which
//     is keyed on their first 3 bytes (see hashSlot);
//   - symbols are distinct and padded with zeros, and none of several bytes ends
//     in a zero, as it takes zeros for padding;
//   - each row is parsed greedily: every code is the longest symbol that is a
//     prefix of the rest of the row, and an escape only if there is none.
//
// Some releases also abort on a table with no symbols.
//
// An [Encoder] keeps all these rules. A [Table] demands only the first.
package fsst

import (
	"encoding/binary"
	"fmt"
)

const (
	// MaxSymbolLen is the length of the longest symbol.
	MaxSymbolLen = 8
	// MaxSymbols is the size of the largest table.
	MaxSymbols = 255

	escape = 255
	// literal is added to the byte after an escape to index a Table.
	literal = 256
)

// A Table decodes and searches codes. It is immutable.
type Table struct {
	// Escapes are empty symbols and literals have entries of their own, so
	// decoding treats all bytes of a stream alike.
	words [2 * literal]uint64 // little-endian, padded with zeros
	info  [2 * literal]info
	len   int
}

// An info is the length of a symbol in its low byte, and flags.
type info uint16

const (
	notASCII info = 1 << (8 + iota)
	undefined
)

func (i info) len() int { return int(uint8(i)) }

func infoOf(word uint64, length int) info {
	if word&0x8080808080808080 != 0 {
		return info(length) | notASCII
	}
	return info(length)
}

// lowBytes masks the first n bytes of a word, for n up to 8.
func lowBytes(n int) uint64 { return ^uint64(0) >> uint(64-8*n) }

// NewTable checks a stored table. It keeps neither slice.
func NewTable(symbols, lengths []byte) (*Table, error) {
	if len(lengths) > MaxSymbols {
		return nil, fmt.Errorf("fsst: table has %d symbols, more than %d", len(lengths), MaxSymbols)
	}
	if len(symbols) != MaxSymbolLen*len(lengths) {
		return nil, fmt.Errorf("fsst: table has %d bytes for %d symbols", len(symbols), len(lengths))
	}
	t := emptyTable()
	for code, length := range lengths {
		if length < 1 || length > MaxSymbolLen {
			return nil, fmt.Errorf("fsst: symbol %d has %d bytes, not 1 to %d", code, length, MaxSymbolLen)
		}
		t.add(symbol{binary.LittleEndian.Uint64(symbols[MaxSymbolLen*code:]) & lowBytes(int(length)), int(length)})
	}
	return t, nil
}

// A symbol is little-endian bytes padded with zeros.
type symbol struct {
	word uint64
	len  int
}

func emptyTable() *Table {
	t := new(Table)
	for b := range uint64(256) {
		t.info[b] = undefined
		t.words[literal+b], t.info[literal+b] = b, infoOf(b, 1)
	}
	t.info[escape] = 0
	return t
}

func (t *Table) add(s symbol) {
	t.words[t.len], t.info[t.len] = s.word, infoOf(s.word, s.len)
	t.len++
}

func (t *Table) symbol(index int) symbol { return symbol{t.words[index], t.info[index].len()} }

// Len returns the number of symbols.
func (t *Table) Len() int { return t.len }

// Stored returns new copies of the table's two buffers.
func (t *Table) Stored() (symbols, lengths []byte) {
	symbols, lengths = make([]byte, MaxSymbolLen*t.len), make([]byte, t.len)
	for code := range t.len {
		binary.LittleEndian.PutUint64(symbols[MaxSymbolLen*code:], t.words[code])
		lengths[code] = byte(t.info[code].len())
	}
	return symbols, lengths
}
