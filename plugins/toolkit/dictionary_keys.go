package toolkit

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/kernel"
)

// The hashes are seeded so that no input is slow. Codes do not depend on them.
var (
	bytesSeed  = maphash.MakeSeed()
	seeds      = kernel.Seeds{First: rand.Uint64() | 1, Second: rand.Uint64() | 1}
	pieceSeeds = [4]uint64{rand.Uint64(), rand.Uint64(), rand.Uint64(), rand.Uint64()}
)

// key is a short value's whole view, or a long one's length, first bytes and hash.
type key = [2]uint64

// nullKey has a length of zero and yet content, as no view does.
var nullKey = key{0, 1}

const inlineLen = 12

func isLong(k key) bool { return uint32(k[0]) > inlineLen }

const blockRows = 64

// block is some consecutive rows on their way into a dictionary.
type block struct {
	n     int
	keys  [blockRows]key
	codes [blockRows]uint32
	// long has a bit for each row whose value is not in its key, but in values.
	long   uint64
	values [blockRows][]byte
}

// load takes the rows of a from start on.
func (b *block) load(a *array.Bytes, start int) {
	views := kernel.Cast[[2]uint64](a.Views())[start:min(start+blockRows, a.Len())]
	b.n = len(views)
	var long [blockRows / 8]byte
	kernel.CleanViews(b.keys[:], views, long[:])
	b.long = binary.LittleEndian.Uint64(long[:])
	if valid := a.Validity(); !valid.AllValid() {
		var word [blockRows / 8]byte
		copy(word[:], valid.Bits().Bytes()[start/8:])
		nulls := ^binary.LittleEndian.Uint64(word[:]) & (1<<len(views) - 1)
		b.long &^= nulls
		for ; nulls != 0; nulls &= nulls - 1 {
			b.keys[bits.TrailingZeros64(nulls)] = nullKey
		}
	}
	buffers := a.Buffers()
	for rows := b.long; rows != 0; rows &= rows - 1 {
		i := bits.TrailingZeros64(rows) % blockRows
		k := &b.keys[i]
		b.values[i] = buffers[uint32(k[1])][k[1]>>32:][:uint32(k[0])]
		k[1] = hashLong(b.values[i])
	}
}

// A value of mediumFrom to mediumTo bytes is covered by four pieces of 16, which may overlap. Taking it so needs no
// branch on its length, which would often be mispredicted.
const mediumFrom, mediumTo = 16, 64

func isMedium(value []byte) bool { return uint(len(value)-mediumFrom) <= mediumTo-mediumFrom }

// pieces returns where the last three pieces start in a medium value of n bytes.
func pieces(n int) (second, third, last int) {
	last = n - 16
	second = min(16, last)
	return second, last - second, last
}

func pieceAt(value []byte, at int) *[2]uint64 {
	return (*[2]uint64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(value)), at))
}

func hashLong(value []byte) uint64 {
	if !isMedium(value) {
		return maphash.Bytes(bytesSeed, value)
	}
	second, third, last := pieces(len(value))
	a, b, c, d := pieceAt(value, 0), pieceAt(value, second), pieceAt(value, third), pieceAt(value, last)
	common := seeds.First
	return kernel.Mix(a[0]^pieceSeeds[0], a[1]^common) + kernel.Mix(b[0]^pieceSeeds[1], b[1]^common) +
		kernel.Mix(c[0]^pieceSeeds[2], c[1]^common) + kernel.Mix(d[0]^pieceSeeds[3], d[1]^common)
}

// startsWith reports whether data, which is no shorter, starts with value.
func startsWith(data, value []byte) bool {
	data = data[:len(value)]
	if !isMedium(value) {
		return bytes.Equal(data, value)
	}
	differs := func(at int) uint64 {
		a, b := pieceAt(data, at), pieceAt(value, at)
		return (a[0] ^ b[0]) | (a[1] ^ b[1])
	}
	second, third, last := pieces(len(value))
	return differs(0)|differs(second)|differs(third)|differs(last) == 0
}
