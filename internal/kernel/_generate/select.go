package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func compress(v isa) {
	routine("compress"+v.name, "(dst, src []byte, width int, mask []byte) (read, written int)",
		"takes 64 elements at a time while dst has room for as many. It returns\n// the number of elements read and of bytes written.")
	i, dst, src, mask, done := zero(), base("dst"), base("src"), base("mask"), label("done")
	cases(arg("width"), allWidths, func(w int) {
		roomUntil := address(element(dst, length("dst"), 1).Offset(-64 * w))
		loop(i, elements("src", w), 64, func() {
			CMPQ(dst, roomUntil)
			JGT(done)
			word, sparse, next := loadUnsigned(at(mask, 0), 8), label("sparse"), label("next")
			if lanes := compressLanes(v, w); lanes > 0 {
				// With about one element to a vector, picking them singly is as fast.
				CMPQ(popCount(word), U8(64/lanes))
				JB(sparse)
				for k := 0; k < 64; k += lanes {
					chosen := takeBits(word, lanes)
					compressVector(v, at(src, k*w), at(dst, 0), chosen, w)
					LEAQ(element(dst, popCount(chosen), w), dst)
				}
				JMP(next)
				place(sparse)
			}
			compressSingly(dst, src, word, w)
			place(next)
			ADDQ(U32(64*w), src)
			ADDQ(U8(8), mask)
		})
	})
	place(done)
	SUBQ(base("dst"), dst)
	finish(i, dst)
}

// compressLanes returns how many elements compressVector takes, or 0 if it has no gain.
func compressLanes(v isa, width int) int {
	switch {
	case width > v.size/4:
		return 0
	case v == avx2:
		return min(8, 32/width)
	}
	return 64 / width
}

func popCount(r gp) gp {
	n := GP64()
	POPCNTQ(r, n)
	return n
}

// takeBits shifts the low n bits out of word.
func takeBits(word gp, n int) gp {
	low := clone(word)
	switch n {
	case 64:
		return low
	case 32:
		ANDL(low.As32(), low.As32()) // clears the upper half
	default:
		ANDL(U32(1<<n-1), low.As32())
	}
	SHRQ(U8(n), word)
	return low
}

func compressSingly(dst, src, word gp, width int) {
	more, end := label("more"), label("end")
	TESTQ(word, word)
	JZ(end)
	place(more)
	position := GP64()
	TZCNTQ(word, position)
	move(element(src, position, width), at(dst, 0), width)
	ADDQ(U8(width), dst)
	BLSRQ(word, word)
	JNZ(more)
	place(end)
}

// compressVector stores a whole vector, with the chosen elements first.
func compressVector(v isa, from, to Mem, chosen gp, width int) {
	if width == v.size/4 {
		// Each element moves as two of half the width.
		doubled := GP64()
		PDEPQ(table("evenBits", 1, 8, func(int) int { return 0x55 }), chosen, doubled)
		chosen, width = address(element(doubled, doubled, 2)), width/2
	}
	if v == avx512 {
		// Compressing straight to memory is very slow on Zen 4.
		k, x := K(), v.load(from)
		KMOVQ(chosen, k)
		byWidth(width, VPCOMPRESSB, VPCOMPRESSW, VPCOMPRESSD, VPCOMPRESSQ)(x, k, x)
		v.store(x, to)
		return
	}
	positions := element(address(table("setBits", 256*8, 1, nthSetBit)), chosen, 8)
	switch width {
	case 1:
		x, index := XMM(), XMM()
		VMOVQ(from, x)
		VMOVQ(positions, index)
		VMOVQ(xmm.do(VPSHUFB, index, x), to)
	case 2:
		index := xmm.do(VPMULLW, table("bothBytesTwice", 8, 2, func(int) int { return 0x0202 }), xmm.do(VPMOVZXBW, positions))
		VPOR(table("highByteOne", 8, 2, func(int) int { return 0x0100 }), index, index)
		xmm.store(xmm.do(VPSHUFB, index, xmm.load(from)), to)
	case 4:
		v.store(v.do(VPERMD, from, v.do(VPMOVZXBD, positions)), to)
	}
}

// nthSetBit returns the position of set bit i%8 of the byte i/8.
func nthSetBit(i int) int {
	b := uint8(i / 8)
	for range i % 8 {
		b &= b - 1
	}
	return bits.TrailingZeros8(b) % 8
}

func expandRuns() {
	routine("expandRunsAVX2", "(dst, values []byte, width int, ends []uint32) int",
		"writes past each run, into space that later ones overwrite, and stops\n// when there is no such space. It returns how many runs it did.")
	v, i, dst, values, ends, done := avx2, zero(), base("dst"), base("values"), base("ends"), label("done")
	cases(arg("width"), allWidths, func(w int) {
		burst := min(max(32, 8*w), 128)
		roomUntil, cursor := address(at(length("dst"), -burst)), zero()
		loop(i, length("ends"), 1, func() {
			end, more := loadUnsigned(element(ends, i, 4), 4), label("more")
			SHLQ(U8(log2(w)), end)
			CMPQ(end, roomUntil)
			JGT(done)
			x := v.broadcast(element(values, i, w), w)
			place(more)
			for k := 0; k < burst; k += 32 {
				v.store(x, element(dst, cursor, 1).Offset(k))
			}
			ADDQ(U32(burst), cursor)
			CMPQ(cursor, end)
			JB(more)
			MOVQ(end, cursor)
		})
	})
	place(done)
	finish(i)
}
