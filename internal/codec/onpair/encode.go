package onpair

import (
	"slices"
	"sync"

	"github.com/vortex/vortex/internal/codec/textrows"
)

// An Encoder compresses rows with one dictionary. It is immutable, so one serves
// many chunks and goroutines.
type Encoder struct {
	dict    *Dict
	matcher matcher
}

// Dict returns the dictionary to store with the codes.
func (e *Encoder) Dict() *Dict { return e.dict }

// Encode compresses the rows data[offsets[i]:offsets[i+1]], which must be valid
// and under 4 GiB less a few bytes. It returns their codes, and the boundaries
// of the rows among the codes, from 0. It reuses the memory of its first two
// arguments, which may be nil.
func (e *Encoder) Encode(codes []uint16, codeOffsets []uint32, data []byte, offsets []uint32) ([]uint16, []uint32) {
	return e.matcher.encode(codes, codeOffsets, data, offsets)
}

// A block is as many rows as are parsed at once.
const (
	blockRows  = 512
	blockBytes = 256 << 10 // unless one row is longer
	copyWidth  = 16        // codes that are moved at once
)

type block struct {
	cursors [blockRows]cursor
	// Each row writes its codes to sparse from where its text starts, up to its
	// entry in ends: it has no more codes than bytes.
	ends   [blockRows]uint32
	sparse []uint16
	padded []byte
}

var blocks = sync.Pool{New: func() any { return new(block) }}

func (m *matcher) encode(codes []uint16, codeOffsets []uint32, data []byte, offsets []uint32) ([]uint16, []uint32) {
	codes = codes[:0]
	codeOffsets = resize(codeOffsets, textrows.Count(offsets)+1)
	codeOffsets[0] = 0
	b := blocks.Get().(*block)
	defer blocks.Put(b)
	for row := 0; row < len(offsets)-1; {
		rows := min(blockRows, len(offsets)-1-row)
		for rows > 1 && offsets[row+rows]-offsets[row] > blockBytes {
			rows /= 2
		}
		bounds := offsets[row : row+rows+1]
		count := b.parse(m, data, bounds)
		if cap(codes)-len(codes) < count+copyWidth {
			// Expect the remaining text to compress as the text so far has.
			done := int64(bounds[rows]-offsets[0]) + 1
			left := int64(textrows.Size(offsets[row+rows:]))
			codes = slices.Grow(codes, count+copyWidth+int(left*int64(len(codes)+count)/done*9/8))
		}
		codes = b.gather(codes, codeOffsets[row+1:], bounds)
		row += rows
	}
	return codes, codeOffsets
}

// parse leaves the codes of the rows in b.sparse and returns their number.
func (b *block) parse(m *matcher, data []byte, bounds []uint32) (count int) {
	base, size := bounds[0], textrows.Size(bounds)
	text := data[base:]
	if len(text) < size+textPadding {
		b.padded = resize(b.padded, size+textPadding)
		copy(b.padded, text[:size])
		text = b.padded
	}
	b.sparse = resize(b.sparse, size+copyWidth)
	active, start := 0, uint32(0)
	for row, end := range bounds[1:] {
		end -= base
		b.ends[row] = start
		c := &b.cursors[active]
		c.pos, c.end, c.node, c.row = start, end, rootNode(text[start]), uint16(row)
		if end < start {
			panic("onpair: row offsets decrease") // before the assembly can act on them
		}
		if end > start {
			active++
		}
		start = end
	}
	for active > 0 {
		count += active
		active = m.advance(b.cursors[:active], text, b.sparse, b.ends[:])
	}
	return count
}

// gather appends the parsed rows to codes, which has room for copyWidth more.
func (b *block) gather(codes []uint16, codeEnds, bounds []uint32) []uint16 {
	n, sparse := len(codes), b.sparse
	codes = codes[:cap(codes)]
	for row, start := range bounds[:len(bounds)-1] {
		start -= bounds[0]
		count := int(b.ends[row] - start)
		if count <= copyWidth {
			moved := [copyWidth]uint16(sparse[start:])
			*(*[copyWidth]uint16)(codes[n:]) = moved
		} else {
			copy(codes[n:], sparse[start:b.ends[row]])
		}
		n += count
		codeEnds[row] = uint32(n)
	}
	return codes[:n]
}
