package lanes

import "github.com/vortex/vortex/internal/kernel"

// transposed[i] is where element i of a transposed block comes from.
var transposed, untransposed = func() (from, back [BlockLen]uint16) {
	for i := range from {
		j := i%16*64 + order[i/16%8]*8 + i/128
		from[i], back[j] = uint16(j), uint16(i)
	}
	return from, back
}()

// Transpose reorders one block so that values that were neighbours follow each other
// down a lane.
func Transpose(dst, src []byte, width int) { permute(dst, src, width, &transposed) }

// Untranspose is the inverse of [Transpose].
func Untranspose(dst, src []byte, width int) { permute(dst, src, width, &untransposed) }

func permute(dst, src []byte, width int, from *[BlockLen]uint16) {
	checkShape(width, 0)
	if !kernel.Gather(dst, src, width, kernel.Bytes(from[:]), 2) {
		panic("lanes: less than a block to transpose")
	}
}

// Delta replaces each value of one transposed block with its difference from the one
// above it in its lane. bases, 128 bytes, is the row above the first. dst may be src.
func Delta(dst, src, bases []byte, width int) {
	checkShape(width, 0)
	above, top := *rowAt(bases, 0), ^lowBits(width, 8*width-1)
	for r := range 8 * width {
		out, in := rowAt(dst, rowStart(r)*width), rowAt(src, rowStart(r)*width)
		for i := range in {
			// a - b is ^(^a + b).
			out[i], above[i] = ^addLanes(^in[i], above[i], top), in[i]
		}
	}
}

// Undelta is the inverse of [Delta]. dst may be src.
func Undelta(dst, src, bases []byte, width int) {
	checkShape(width, 0)
	above, top := rowAt(bases, 0), ^lowBits(width, 8*width-1)
	for r := range 8 * width {
		out, in := rowAt(dst, rowStart(r)*width), rowAt(src, rowStart(r)*width)
		for i := range in {
			out[i] = addLanes(in[i], above[i], top)
		}
		above = out
	}
}
