package lanes

import "github.com/vortex/vortex/internal/kernel"

// Unpack fills dst, a whole number of blocks, from packed, and adds base to each
// value with wrapping.
func Unpack(dst, packed []byte, width, bits int, base uint64) {
	blocks := countBlocks(dst, packed, width, bits)
	switch {
	case bits == 0:
		kernel.Fill(dst, kernel.Bytes([]uint64{base})[:width])
	case blocks > 0 && !unpackVector(dst, packed, blocks, width, bits, base):
		for i := range blocks {
			unpackBlock(dst[i*BlockLen*width:], packed[i*BlockBytes(bits):], width, bits, base)
		}
	}
}

// Pack subtracts base from each value of src, a whole number of blocks, and packs
// the low bits of the differences into dst.
func Pack(dst, src []byte, width, bits int, base uint64) {
	blocks := countBlocks(src, dst, width, bits)
	if bits == 0 || blocks == 0 || packVector(dst, src, blocks, width, bits, base) {
		return
	}
	for i := range blocks {
		packBlock(dst[i*BlockBytes(bits):], src[i*BlockLen*width:], width, bits, base)
	}
}

// At returns value i of packed, counting across blocks.
func At(packed []byte, width, bits, i int) uint64 {
	checkShape(width, bits)
	if bits == 0 {
		return 0
	}
	block := packed[i/BlockLen*BlockBytes(bits):]
	switch i := uint(i) % BlockLen; width {
	case 1:
		return at(block, 8, uint(bits), i)
	case 2:
		return at(kernel.Cast[uint16](block), 16, uint(bits), i)
	case 4:
		return at(kernel.Cast[uint32](block), 32, uint(bits), i)
	default:
		return at(kernel.Cast[uint64](block), 64, uint(bits), i)
	}
}

func at[T kernel.Unsigned](block []T, size, bits, i uint) uint64 {
	lanes := BlockLen / size
	lane := i % lanes
	row := uint(order[(i%128-lane)/16])*8 + i/128
	word, shift := row*bits/size, row*bits%size
	v := uint64(block[word*lanes+lane]) >> shift
	if shift+bits > size {
		v |= uint64(block[(word+1)*lanes+lane]) << (size - shift)
	}
	return v & (1<<bits - 1)
}

// The plain twins treat a uint64 as a small vector, of 8/width lanes.

type row [rowBytes / 8]uint64

func rowAt(b []byte, offset int) *row { return (*row)(kernel.Cast[uint64](b[offset:])) }

// everyLane repeats the low bits of v in each lane of a word.
func everyLane(v uint64, width, bits int) uint64 {
	return v & (1<<bits - 1) * laneOnes[width]
}

var laneOnes = [9]uint64{1: 0x0101010101010101, 2: 0x0001000100010001, 4: 0x0000000100000001, 8: 1}

// lowBits has the given number of low bits set in each lane.
func lowBits(width, bits int) uint64 { return everyLane(1<<64-1, width, bits) }

// addLanes adds lane by lane. top has the highest bit of each lane, where carries stop.
func addLanes(a, b, top uint64) uint64 { return (a&^top + b&^top) ^ (a^b)&top }

func unpackBlock(dst, packed []byte, width, bits int, base uint64) {
	size := 8 * width
	base, top := everyLane(base, width, size), ^lowBits(width, size-1)
	for r := range size {
		word, shift := r*bits/size, r*bits%size
		out, in := rowAt(dst, rowStart(r)*width), rowAt(packed, word*rowBytes)
		here := min(bits, size-shift)
		mask := lowBits(width, here)
		if here == bits {
			for i := range out {
				out[i] = addLanes(in[i]>>(shift&63)&mask, base, top)
			}
			continue
		}
		next, nextMask := rowAt(packed, (word+1)*rowBytes), lowBits(width, bits-here)
		for i := range out {
			out[i] = addLanes(in[i]>>(shift&63)&mask|next[i]&nextMask<<(here&63), base, top)
		}
	}
}

func packBlock(dst, src []byte, width, bits int, base uint64) {
	size := 8 * width
	minusBase, top := everyLane(-base, width, size), ^lowBits(width, size-1)
	clear(dst[:BlockBytes(bits)])
	for r := range size {
		word, shift := r*bits/size, r*bits%size
		out, in := rowAt(dst, word*rowBytes), rowAt(src, rowStart(r)*width)
		here := min(bits, size-shift)
		mask := lowBits(width, here)
		if here == bits {
			for i := range in {
				out[i] |= addLanes(in[i], minusBase, top) & mask << (shift & 63)
			}
			continue
		}
		next, nextMask := rowAt(dst, (word+1)*rowBytes), lowBits(width, bits-here)
		for i := range in {
			v := addLanes(in[i], minusBase, top)
			out[i] |= v & mask << (shift & 63)
			next[i] = v >> (here & 63) & nextMask
		}
	}
}
