package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

const (
	viewSize  = 16
	maxInline = 12
)

func cleanViews() {
	routine("cleanViewsAVX2", "(dst, src, long []byte) (highBits uint64, done int)",
		"also returns the high bits of the text that the views hold.")
	v, i, dst, src, long := avx2, zero(), base("dst"), base("src"), base("long")
	longest, firstByte, text := v.constant(maxInline, 4), v.zero(), v.zero()
	positions := v.load(table("signedViewPositions", 32, 1, func(i int) int { return i%viewSize - 4 }))
	prefix := v.load(table("viewPrefix", 8, 4, func(i int) int { return []int{0, -1, 0, 0}[i%4] }))
	inOrder := v.load(table("viewsInOrder", 8, 4, func(i int) int { return i%2*4 + i/2 }))
	loop(i, length("src"), 8*viewSize, func() {
		var all vec
		for k := range 4 {
			x := v.load(element(src, i, 1).Offset(32 * k))
			lengths := v.do(VPSHUFD, U8(0), x)
			inline := v.do(VPCMPEQD, lengths, v.do(VPMINUD, longest, lengths))
			padding := v.andNot(inline, v.do(VPCMPGTB, positions, v.do(VPSHUFB, firstByte, x)))
			x = v.andNot(x, padding)
			v.store(x, element(dst, i, 1).Offset(32*k))
			VPOR(v.and(x, v.or(prefix, inline)), text, text)
			if k == 0 {
				all = inline
			} else {
				VPBLENDD(U8(0x11<<k), inline, all, all)
			}
		}
		bits := GP32()
		VMOVMSKPS(v.do(VPERMD, all, inOrder), bits)
		NOTL(bits)
		MOVB(bits.As8(), at(long, 0))
		INCQ(long)
	})
	finish(highBits(text), i)
}

func viewLengths() {
	routine("viewLengthsAVX2", "(views []byte) (all, long uint64, done int)", "adds up the lengths of all the views, and of those whose values lie elsewhere.")
	v, i, views := avx2, zero(), base("views")
	lowDword, longest, all, long := v.constant(1<<32-1, 8), v.constant(maxInline, 8), v.zero(), v.zero()
	loop(i, length("views"), 4*viewSize, func() {
		lengths := v.and(lowDword, v.do(VPUNPCKLQDQ, element(views, i, 1).Offset(32), v.load(element(views, i, 1))))
		VPADDQ(lengths, all, all)
		VPADDQ(v.and(lengths, v.do(VPCMPGTQ, longest, lengths)), long, long)
	})
	finish(fold(all, 8, accumulate(VPADDQ)), fold(long, 8, accumulate(VPADDQ)), i)
}

func viewsOutside() {
	routine("viewsOutsideAVX2", "(marks, views []byte, ends *[2][2]uint64, above, below uint64) int",
		"takes the bounds with their sign bits flipped.")
	v, i, marks, views, ends := avx2, zero(), base("marks"), base("views"), arg("ends")
	above, below := v.splat(arg("above"), 8), v.splat(arg("below"), 8)
	lowDword, sign, longest := v.constant(1<<32-1, 8), v.signBits(8), v.constant(maxInline, 8)
	// Bytes 4 to 11 of a view, last first.
	head := v.load(table("viewHead", 32, 1, func(i int) int { return 11 - i%8 }))
	var words [4]vec
	for k := range words {
		words[k] = v.broadcast(at(ends, 8*k), 8)
	}
	loop(i, length("views"), 8*viewSize, func() {
		var bits [2]gp
		for k := range bits {
			view := func(j int) Mem { return element(views, i, 1).Offset(viewSize * (4*k + j)) }
			even, odd := loadHalves(view(0), view(2)), loadHalves(view(1), view(3))
			first, second := v.do(VPUNPCKLQDQ, odd, even), v.do(VPUNPCKHQDQ, odd, even)
			key := v.xor(sign, v.do(VPUNPCKLQDQ, v.do(VPSHUFB, head, odd), v.do(VPSHUFB, head, even)))
			unknown := v.and(lowDword, v.do(VPCMPGTQ, longest, v.and(lowDword, first)))
			inside := v.and(v.do(VPCMPGTQ, above, v.andNot(key, unknown)), v.do(VPCMPGTQ, v.or(key, unknown), below))
			for end := range 2 {
				VPOR(v.and(v.do(VPCMPEQQ, words[2*end], first), v.do(VPCMPEQQ, words[2*end+1], second)), inside, inside)
			}
			bits[k] = GP64()
			VMOVMSKPD(inside, bits[k].As32())
		}
		SHLL(U8(4), bits[1].As32())
		ORL(bits[1].As32(), bits[0].As32())
		NOTL(bits[0].As32())
		MOVB(bits[0].As8(), at(marks, 0))
		INCQ(marks)
	})
	finish(i)
}
