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
