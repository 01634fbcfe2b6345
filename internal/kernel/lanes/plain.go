package lanes

import (
	"math/bits"

	"github.com/vortex/vortex/internal/kernel"
)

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
	if bits == size {
		for r := range size {
			kernel.Add(dst[rowStart(r)*width:], packed[r*rowBytes:][:rowBytes], width, base)
		}
		return
	}
	// No value has the top bit of its lane, so adding the rest of base carries no further.
	addend := everyLane(base, width, size-1)
	flip, mask := everyLane(base, width, size)^addend, lowBits(width, bits)
	for r := range size {
		word, shift := r*bits>>log2Bits(width), r*bits&(size-1)
		out, in := rowAt(dst, rowStart(r)*width), rowAt(packed, word*rowBytes)
		if here := size - shift; here < bits {
			joinRows(out, in, rowAt(packed, (word+1)*rowBytes), shift, 1<<here, lowBits(width, here))
			in, shift = out, 0
		}
		extractRow(out, in, shift, mask, addend, flip)
	}
}

func packBlock(dst, src []byte, width, bits int, base uint64) {
	size := 8 * width
	if bits == size {
		for r := range size {
			kernel.Add(dst[r*rowBytes:], src[rowStart(r)*width:][:rowBytes], width, -base)
		}
		return
	}
	addend, mask := everyLane(-base, width, bits), lowBits(width, bits)
	clear(dst[:BlockBytes(bits)])
	for r := range size {
		word, shift := r*bits>>log2Bits(width), r*bits&(size-1)
		in, here := rowAt(src, rowStart(r)*width), min(bits, size-shift)
		fits := lowBits(width, here)
		depositRow(rowAt(dst, word*rowBytes), in, shift, mask, addend, fits)
		if here < bits {
			depositRow(rowAt(dst, (word+1)*rowBytes), in, -here, mask, addend, mask&^fits)
		}
	}
}

func log2Bits(width int) int { return bits.TrailingZeros(uint(8 * width)) }

// The loops over a row are functions of their own, as inlined they run out of registers.

//go:noinline
func extractRow(out, in *row, shift int, mask, addend, flip uint64) {
	for i := 0; i < len(out)-3; i += 4 {
		out[i] = (in[i]>>(shift&63)&mask + addend) ^ flip
		out[i+1] = (in[i+1]>>(shift&63)&mask + addend) ^ flip
		out[i+2] = (in[i+2]>>(shift&63)&mask + addend) ^ flip
		out[i+3] = (in[i+3]>>(shift&63)&mask + addend) ^ flip
	}
}

// joinRows takes the bits in fromLow from low shifted down, and the others from high scaled up.
//
//go:noinline
func joinRows(out, low, high *row, shift int, scale, fromLow uint64) {
	for i := 0; i < len(out)-1; i += 2 {
		out[i] = low[i]>>(shift&63)&fromLow | high[i]*scale&^fromLow
		out[i+1] = low[i+1]>>(shift&63)&fromLow | high[i+1]*scale&^fromLow
	}
}

// depositRow adds to each value, and moves the bits in keep up by shift, or down if it is negative.
//
//go:noinline
func depositRow(out, in *row, shift int, mask, addend, keep uint64) {
	for i := 0; i < len(out)-1; i += 2 {
		out[i] |= bits.RotateLeft64((in[i]&mask+addend)&keep, shift)
		out[i+1] |= bits.RotateLeft64((in[i+1]&mask+addend)&keep, shift)
	}
}
