package lanes

import (
	"unsafe"

	"github.com/vortex/vortex/internal/kernel"
)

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

// Pick writes to dst the values at the given positions of packed, which count across blocks, each plus base.
func Pick(dst, packed []byte, width, bits int, positions []int, base uint64) {
	checkShape(width, bits)
	dst = dst[:len(positions)*width]
	switch {
	case bits == 0:
		kernel.Fill(dst, kernel.Bytes([]uint64{base})[:width])
	case width == 1:
		pick(dst, packed, uint(bits), positions, uint8(base))
	case width == 2:
		pick(kernel.Cast[uint16](dst), kernel.Cast[uint16](packed), uint(bits), positions, uint16(base))
	case width == 4:
		pick(kernel.Cast[uint32](dst), kernel.Cast[uint32](packed), uint(bits), positions, uint32(base))
	default:
		pick(kernel.Cast[uint64](dst), kernel.Cast[uint64](packed), uint(bits), positions, base)
	}
}

// pick has no branch on the data, so that the cache misses of several values overlap.
func pick[T kernel.Unsigned](dst, packed []T, bits uint, positions []int, base T) {
	size := 8 * uint(unsafe.Sizeof(base))
	lanes, mask := BlockLen/size, ^T(0)>>(size-bits)
	for k, position := range positions {
		block, i := uint(position)/BlockLen, uint(position)%BlockLen
		lane := i % lanes
		first := (uint(order[(i-lane)/16%8])*8 + i/128) * bits
		at := block*bits*lanes + lane
		// If the value lies in one word, the second is that again, and its bits are masked off or the same.
		low, high := packed[at+first/size*lanes], packed[at+(first+bits-1)/size*lanes]
		dst[k] = (low>>(first%size)|high<<(-first%size))&mask + base
	}
}
