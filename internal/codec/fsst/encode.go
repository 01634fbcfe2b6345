package fsst

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/vortex/vortex/internal/codec/textrows"
)

// An Encoder compresses rows with one table. It is immutable, so one serves many
// chunks and goroutines.
type Encoder struct {
	table *Table
	// long has the symbols of 3 bytes or more, and short the best of the others
	// for each two bytes of text.
	long  [hashSlots]longSymbol
	short [1 << 16]match
}

// A match is a code in its low byte and the length that it covers in its high one.
type match uint16

func matchOf(code, length int) match { return match(length<<8 | code) }

// A longSymbol has 3 bytes or more. The assembly knows its layout.
type longSymbol struct {
	word  uint64 // shifted
	shift uint8  // drops the bytes of a word that are beyond the symbol
	match match
}

const hashSlots = 1 << 11

// hashSlot is where the reference files a symbol of 3 bytes or more.
func hashSlot(word uint64) uint64 {
	prefix := word & 0xffffff
	return (prefix*2971215073 ^ prefix>>15) % hashSlots
}

// setSymbols makes e an encoder for symbols that follow the package's rules.
func (e *Encoder) setSymbols(symbols []symbol) {
	e.table = emptyTable()
	clear(e.long[:])
	e.long[hashSlot(0)].word = 1 // or a word of zeros would match its empty slot
	for b := range 256 {
		e.short[b] = matchOf(escape, 1)
	}
	for code, s := range symbols {
		e.table.add(s)
		if s.len == 1 {
			e.short[s.word] = matchOf(code, 1)
		}
	}
	for n := 256; n < len(e.short); n *= 2 {
		copy(e.short[n:], e.short[:n])
	}
	for code, s := range symbols {
		if s.len == 2 {
			e.short[s.word] = matchOf(code, 2)
		} else if s.len > 2 {
			shift := uint8(64 - 8*s.len)
			e.long[hashSlot(s.word)] = longSymbol{s.word << shift, shift, matchOf(code, s.len)}
		}
	}
}

// Table returns the table to store with the codes.
func (e *Encoder) Table() *Table { return e.table }

// MaxText is the most text that one call of Encode takes: codes may be twice as long.
const MaxText = 1<<30 - 64

// Encode compresses the rows data[offsets[i]:offsets[i+1]], which must be valid
// and at most MaxText bytes. It returns their codes, and the boundaries of the
// rows among the codes, from 0. It reuses the memory of its first two arguments,
// which may be nil.
func (e *Encoder) Encode(codes []byte, codeOffsets []uint32, data []byte, offsets []uint32) ([]byte, []uint32) {
	codes = slices.Grow(codes[:0], textrows.Size(offsets)/2)
	codeOffsets = append(slices.Grow(codeOffsets[:0], len(offsets)), 0)
	b := blocks.Get().(*block)
	defer blocks.Put(b)
	for len(offsets) > 1 {
		rows := min(blockRows, len(offsets)-1)
		for rows > 1 && offsets[rows]-offsets[0] > blockBytes {
			rows /= 2
		}
		b.parse(e, data, offsets[:rows+1])
		codes, codeOffsets = b.gather(codes, codeOffsets, offsets[:rows+1])
		offsets = offsets[rows:]
	}
	return codes, codeOffsets
}

const (
	blockRows  = 256
	blockBytes = 256 << 10 // unless one row is longer
	copyWidth  = 32        // codes that are moved at once
)

// A block is rows that are parsed together, a symbol of each in turn, so that
// the CPU overlaps their lookups and no branch depends on where a row ends.
type block struct {
	cursors [blockRows]cursor
	// Each row writes its codes to sparse from twice the position of its text,
	// up to its entry in ends.
	ends   [blockRows]uint32
	sparse []byte
	padded []byte
}

// A cursor is the text left of a row. The assembly knows its layout.
type cursor struct {
	pos, end uint32
	row      uint8
}

var blocks = sync.Pool{New: func() any { return new(block) }}

func (b *block) parse(e *Encoder, data []byte, bounds []uint32) {
	base, size := bounds[0], textrows.Size(bounds)
	text := data[base:]
	if len(text) < size+MaxSymbolLen {
		b.padded = append(append(b.padded[:0], text[:size]...), make([]byte, MaxSymbolLen)...)
		text = b.padded
	}
	b.sparse = slices.Grow(b.sparse[:0], 2*size+copyWidth)[:2*size+copyWidth]
	active, start := 0, uint32(0)
	for row, end := range bounds[1:] {
		end -= base
		b.ends[row] = 2 * start
		b.cursors[active] = cursor{start, end, uint8(row)}
		if end < start {
			panic("fsst: row offsets decrease") // before the assembly can act on them
		}
		if end > start {
			active++
		}
		start = end
	}
	for active > 0 {
		active = e.advance(b.cursors[:active], text, b.sparse, &b.ends)
	}
}

// advanceGo encodes one symbol for each cursor at sparse[ends[row]], moves those
// with text left to the front, and returns their number.
func (e *Encoder) advanceGo(cursors []cursor, text, sparse []byte, ends *[blockRows]uint32) (kept int) {
	for _, c := range cursors {
		pos := int(c.pos)
		// Zeros replace the next row's text, and no longer symbol contains one.
		word := binary.LittleEndian.Uint64(text[pos:pos+8:pos+8]) & (1<<(8*uint64(c.end-c.pos)) - 1)
		long := &e.long[hashSlot(word)]
		m, longMatch := e.short[uint16(word)], long.match
		if word<<(long.shift&63) == long.word {
			m = longMatch
		}
		out, code := int(ends[c.row]), m&0xff
		binary.LittleEndian.PutUint16(sparse[out:out+2:out+2], uint16(code)|uint16(word)<<8)
		ends[c.row] = uint32(out) + 1 + uint32(code+1)>>8
		c.pos += uint32(m >> 8)
		cursors[kept] = c
		kept += int((c.pos - c.end) >> 31)
	}
	return kept
}

func (b *block) gather(codes []byte, codeOffsets, bounds []uint32) ([]byte, []uint32) {
	n := len(codes)
	for row, start := range bounds[:len(bounds)-1] {
		start = 2 * (start - bounds[0])
		count := int(b.ends[row] - start)
		if count <= copyWidth && n+copyWidth <= cap(codes) {
			moved := [copyWidth]byte(b.sparse[start:])
			*(*[copyWidth]byte)(codes[n : n+copyWidth]) = moved
		} else {
			codes = append(codes[:n], b.sparse[start:b.ends[row]]...)
		}
		n += count
		codeOffsets = append(codeOffsets, uint32(n))
	}
	return codes[:n], codeOffsets
}
