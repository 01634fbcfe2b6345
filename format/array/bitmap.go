package array

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"

	"github.com/vortex/vortex/internal/kernel"
)

// Bitmap is a sequence of bits, least significant first, that starts on a byte.
// Bits past the end of its last byte's share are arbitrary. Like a slice, a copy
// shares its memory: only the creator of a Bitmap may change it.
type Bitmap struct {
	bytes []byte
	n     int
}

// NewBitmap returns n clear bits.
func NewBitmap(x *Exec, n int) (Bitmap, error) {
	b, err := x.Alloc(bitmapBytes(n), 1)
	clear(b)
	return Bitmap{b, n}, err
}

// BitmapOf returns the first n bits of b, sharing its memory.
func BitmapOf(b []byte, n int) Bitmap { return Bitmap{b[:bitmapBytes(n)], n} }

// PackBools returns a bit for each of values.
func PackBools(values []bool) Bitmap {
	b := heapBitmap(len(values))
	kernel.InRange(b.bytes, kernel.Bytes(values), 1, 1)
	return b
}

func bitmapBytes(n int) int { return n/8 + (n%8+7)/8 }

// heapBitmap is for results no longer than an input, which need no limit.
func heapBitmap(n int) Bitmap { return Bitmap{make([]byte, bitmapBytes(n)), n} }

// Len returns the number of bits.
func (b Bitmap) Len() int { return b.n }

// Bytes returns the memory of b.
func (b Bitmap) Bytes() []byte { return b.bytes }

// Get reports whether bit i is set.
func (b Bitmap) Get(i int) bool { return b.bytes[i>>3]>>(i&7)&1 != 0 }

// Set changes bit i.
func (b Bitmap) Set(i int, on bool) {
	var bit byte
	if on {
		bit = 1
	}
	b.bytes[i>>3] = b.bytes[i>>3]&^(1<<(i&7)) | bit<<(i&7)
}

// Fill changes the bits from start up to end.
func (b Bitmap) Fill(start, end int, on bool) {
	if start >= end {
		return
	}
	var all byte
	if on {
		all = 0xff
	}
	first, last := start>>3, (end-1)>>3
	head, tail := byte(0xff)<<(start&7), byte(0xff)>>(7-(end-1)&7)
	if first == last {
		head &= tail
	} else {
		kernel.Fill(b.bytes[first+1:last], []byte{all})
		b.bytes[last] = b.bytes[last]&^tail | all&tail
	}
	b.bytes[first] = b.bytes[first]&^head | all&head
}

// Copy overwrites the bits from at with those of src.
func (b Bitmap) Copy(at int, src Bitmap) {
	head := min(-at&7, src.n)
	whole := (src.n - head) &^ 7
	copy(b.bytes[(at+head)>>3:], src.Slice(head, head+whole).bytes)
	for i := range head {
		b.Set(at+i, src.Get(i))
	}
	for i := head + whole; i < src.n; i++ {
		b.Set(at+i, src.Get(i))
	}
}

// word returns the 64 bits from bit i, a multiple of 8, with those past the end clear.
func (b Bitmap) word(i int) uint64 {
	if i+64 > b.n {
		return partialWord(b, i)
	}
	return binary.LittleEndian.Uint64(b.bytes[i>>3:])
}

func partialWord(b Bitmap, i int) uint64 {
	if i >= b.n {
		return 0
	}
	var tail [8]byte
	copy(tail[:], b.bytes[i>>3:])
	return binary.LittleEndian.Uint64(tail[:]) & (1<<(b.n-i) - 1)
}

// words returns the whole words of b, in the order of their bytes.
func (b Bitmap) words() []uint64 { return kernel.Cast[uint64](b.bytes[:b.n/64*8]) }

// newWords returns n bits whose last, partial word is from tail, and their whole words to be filled.
func newWords(n int, tail uint64) (Bitmap, []uint64) {
	words := make([]uint64, (n+63)/64)
	if n%64 != 0 {
		words[n/64] = tail & (1<<(n%64) - 1)
	}
	return BitmapOf(kernel.Bytes(words), n), words[:n/64]
}

// tail returns the bits after the whole words.
func (b Bitmap) tail() uint64 { return b.word(b.n &^ 63) }

// Count returns the number of set bits.
func (b Bitmap) Count() int {
	return kernel.OnesCount(b.words()) + bits.OnesCount64(b.tail())
}

// end returns the position after the last set bit, or 0.
func (b Bitmap) end() int {
	for i := b.n &^ 63; i >= 0; i -= 64 {
		if w := b.word(i); w != 0 {
			return i + bits.Len64(w)
		}
	}
	return 0
}

// Slice returns the bits from start up to end. It shares memory if start is on a byte.
func (b Bitmap) Slice(start, end int) Bitmap {
	shift, n := start&7, end-start
	if shift == 0 {
		return BitmapOf(b.bytes[start>>3:], n)
	}
	last := start - shift + n&^63
	out, words := newWords(n, b.word(last)>>shift|b.word(last+64)<<(64-shift))
	from := b.bytes[start>>3:]
	for i := range words {
		words[i] = binary.LittleEndian.Uint64(from[8*i:])>>shift | uint64(from[8*i+8])<<(64-shift)
	}
	return out
}

// Clone returns a copy whose bits past the end are clear.
func (b Bitmap) Clone() Bitmap {
	out, words := newWords(b.n, b.tail())
	copy(words, b.words())
	return out
}

// resized returns the first n bits of b, with clear ones after its end.
func (b Bitmap) resized(n int) Bitmap {
	if b.n >= n {
		return BitmapOf(b.bytes, n)
	}
	out := heapBitmap(n)
	out.Copy(0, b)
	return out
}

// And returns the bits of b that are also set in o, whose bits past its end count as clear.
func (b Bitmap) And(o Bitmap) Bitmap {
	o = o.resized(b.n)
	out, words := newWords(b.n, b.tail()&o.tail())
	others := o.words()[:len(words)]
	for i, w := range b.words()[:len(words)] {
		words[i] = w & others[i]
	}
	return out
}

// Or returns b with the bits of o set too, as far as both reach.
func (b Bitmap) Or(o Bitmap) Bitmap {
	o = o.resized(b.n)
	out, words := newWords(b.n, b.tail()|o.tail())
	others := o.words()[:len(words)]
	for i, w := range b.words()[:len(words)] {
		words[i] = w | others[i]
	}
	return out
}

// Not returns the bits inverted.
func (b Bitmap) Not() Bitmap {
	out, words := newWords(b.n, ^b.tail())
	for i, w := range b.words()[:len(words)] {
		words[i] = ^w
	}
	return out
}

// Select returns the bits at the chosen rows.
func (b Bitmap) Select(rows Rows) Bitmap {
	if rows.IsRange() {
		return b.Slice(rows.start, rows.end)
	}
	if rows.list == nil {
		words := make([]uint64, rows.count/64+1)
		kernel.CompressBits(words, b.Slice(rows.start, rows.end).bytes, rows.mask.bytes, rows.mask.n)
		return BitmapOf(kernel.Bytes(words), rows.count)
	}
	out := heapBitmap(rows.Len())
	for i, row := range rows.list {
		row += rows.shift
		out.bytes[i>>3] |= b.bytes[row>>3] >> (row & 7) & 1 << (i & 7)
	}
	return out
}

// Ones yields the position of each set bit, in order.
func (b Bitmap) Ones() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < b.n; i += 64 {
			for w := b.word(i); w != 0; w &= w - 1 {
				if !yield(i + bits.TrailingZeros64(w)) {
					return
				}
			}
		}
	}
}

// runs yields the start and end of each stretch of set bits, plus shift.
func (b Bitmap) runs(shift int, yield func(start, end int) bool) {
	var before uint64
	start := 0
	for i := 0; i <= b.n; i += 64 {
		w := b.word(i)
		for edges := w ^ (w<<1 | before>>63); edges != 0; edges &= edges - 1 {
			at := shift + i + bits.TrailingZeros64(edges)
			if w&edges&-edges != 0 {
				start = at
			} else if !yield(start, at) {
				return
			}
		}
		before = w
	}
}

// positions returns those of the set bits, of which there are count.
func (b Bitmap) positions(count int) []int {
	// Writing a few whether or not they are set saves most mispredicted branches when bits are sparse.
	const few = 3
	if count < b.n/1024 {
		return slices.AppendSeq(make([]int, 0, count), b.Ones())
	}
	list, n := make([]int, count+few), 0
	for i := 0; i < b.n; i += 64 {
		w, next := b.word(i), list[n:]
		n += bits.OnesCount64(w)
		for k := range few {
			next[k], w = i+bits.TrailingZeros64(w), w&(w-1)
		}
		for k := few; w != 0; k++ {
			next[k], w = i+bits.TrailingZeros64(w), w&(w-1)
		}
	}
	return list[:count:count]
}

// Next returns the first position at or after i whose bit equals on, or Len if there is none.
func (b Bitmap) Next(i int, on bool) int {
	flip := ^uint64(0)
	if on {
		flip = 0
	}
	for skip := i & 7; i < b.n; skip = 0 {
		i -= skip
		if w := (b.word(i) ^ flip) >> skip << skip; w != 0 {
			return min(b.n, i+bits.TrailingZeros64(w))
		}
		i += 64
	}
	return b.n
}
