package pco

import (
	"encoding/binary"
	"slices"
)

// bitReader reads fields of metadata. Past the end it yields zeros, and overran reports it.
type bitReader struct {
	src []byte
	pos uint64 // in bits
}

func (r *bitReader) read(n uint) uint64 {
	var window [9]byte
	copy(window[:], r.src[min(r.pos/8, uint64(len(r.src))):])
	shift := r.pos % 8
	r.pos += uint64(n)
	return (binary.LittleEndian.Uint64(window[:])>>shift | uint64(window[8])<<(64-shift)) & (1<<n - 1)
}

// has reports whether n more bits are there.
func (r *bitReader) has(n uint64) bool { return r.pos+n <= 8*uint64(len(r.src)) }

func (r *bitReader) overran() bool { return !r.has(0) }

// finish skips the padding that ends a section, and checks that the section was all there.
func (r *bitReader) finish(section string) error {
	if r.overran() {
		return corruptf("%s is cut short", section)
	}
	if r.read(uint(-r.pos%8)) != 0 {
		return corruptf("%s ends in padding that is not zero", section)
	}
	return nil
}

// maxWordBits is the longest field that fits a word wherever in a byte it starts.
const maxWordBits = 56

// bitWriter appends fields to a buffer. Its methods take and return it by value, which keeps it in registers.
type bitWriter struct {
	pending uint64 // the bits of the unfinished byte
	pos     uint   // in bits
}

// put writes a field of at most maxWordBits. dst must have eight bytes from the current one.
func (w bitWriter) put(dst []byte, value uint64, n uint) bitWriter {
	at, used := w.pos/8, w.pos%8
	word := w.pending | value<<used
	binary.LittleEndian.PutUint64(dst[at:at+8], word)
	return bitWriter{word >> ((used + n) & maxWordBits), w.pos + n}
}

// bitBuffer is a bitWriter with memory that grows.
type bitBuffer struct {
	bitWriter
	buf []byte
}

// reserve makes room to put n more bits.
func (b *bitBuffer) reserve(n int) {
	if need := int(b.pos/8) + n/8 + 16; need > len(b.buf) {
		b.buf = slices.Grow(b.buf, need-len(b.buf))
		b.buf = b.buf[:cap(b.buf)]
	}
}

// write appends value, which must fit in n bits.
func (b *bitBuffer) write(value uint64, n uint) {
	b.reserve(64)
	b.bitWriter = b.put(b.buf, value&(1<<32-1), min(n, 32)).put(b.buf, value>>32, n-min(n, 32))
}

// finish pads to a whole byte and returns the count of bytes so far.
func (b *bitBuffer) finish() int {
	b.write(0, -b.pos%8)
	return int(b.pos / 8)
}
