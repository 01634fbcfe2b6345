package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// toBitmap writes a bit to the argument dst for each element of src, and counts them in i.
// test returns a mask register under AVX-512, and otherwise a vector of masks.
func toBitmap(v isa, i gp, width int, invert bool, test func(m Mem) reg.Register) {
	dst, src, lanes := base("dst"), base("src"), v.size/width
	loop(i, elements("src", width), 64, func() {
		input := func(k int) reg.Register { return test(element(src, i, width).Offset(k * v.size)) }
		if v == avx512 {
			for k := range width {
				kmov(lanes)(input(k), at(dst, k*lanes/8))
			}
		} else {
			for half := range 2 {
				bits := highBits(shrink(width, 1, half*width, func(k int) vec { return input(k).(vec) }, halveMasks))
				if invert {
					NOTL(bits.As32())
				}
				MOVL(bits.As32(), at(dst, 4*half))
			}
		}
		ADDQ(U8(8), dst)
	})
}

func kmov(bits int) func(from, to Op) {
	return map[int]func(from, to Op){8: KMOVB, 16: KMOVW, 32: KMOVD, 64: KMOVQ}[bits]
}

// halveMasks works at any width, as all the bytes of a mask are the same.
func halveMasks(a, b vec, _ int) vec {
	return avx2.do(VPERMQ, swapMiddle, avx2.do(VPACKSSWB, b, a))
}

func inSpan(v isa) {
	routine("inSpan"+v.name, "(dst, src []byte, width int, lo, span uint64) int",
		"tests src[i]-lo <= span without sign, and returns how many elements it did.")
	i := zero()
	cases(arg("width"), widths, func(w int) {
		lo, span := v.splat(arg("lo"), w), v.splat(arg("span"), w)
		if v == avx512 {
			toBitmap(v, i, w, false, func(m Mem) reg.Register {
				inside := K()
				vpcmpu(w)(lessOrEqual, span, v.do(vpsub(w), lo, v.load(m)), inside)
				return inside
			})
			return
		}
		// AVX2 compares only with sign, so both sides have their sign bit flipped.
		sign := v.signBits(w)
		addend, limit := v.do(vpsub(w), lo, sign), v.xor(sign, span)
		toBitmap(v, i, w, true, func(m Mem) reg.Register { return v.do(vpcmpgt(w), limit, v.do(vpadd(w), m, addend)) })
	})
	finish(i)
}

func inRangeFloat(v isa) {
	routine("inRangeFloat"+v.name, "(dst, src []byte, width int, lo, hi uint64) int",
		"takes the bits of lo and hi, and returns how many elements it did.")
	i := zero()
	cases(arg("width"), []int{4, 8}, func(w int) {
		lo, hi, compare := v.splat(arg("lo"), w), v.splat(arg("hi"), w), byFloat(w, VCMPPS, VCMPPD)
		toBitmap(v, i, w, false, func(m Mem) reg.Register {
			x := v.load(m)
			if v == avx2 {
				return v.and(v.do(compare, floatGreaterOrEqual, lo, x), v.do(compare, floatLessOrEqual, hi, x))
			}
			above, inside := K(), K()
			compare(floatGreaterOrEqual, lo, x, above)
			compare(floatLessOrEqual, hi, x, above, inside)
			return inside
		})
	})
	finish(i)
}

// neighbours loops over the argument src, counting bytes in i, and gives body four
// vectors along with the same vectors one element on.
func neighbours(i gp, width int, body func(here, next [4]Mem)) {
	src := base("src")
	loop(i, address(at(length("src"), -width)), 128, func() {
		var here, next [4]Mem
		for k := range here {
			here[k] = element(src, i, 1).Offset(32 * k)
			next[k] = here[k].Offset(width)
		}
		body(here, next)
	})
}

func countRepeats() {
	routine("countRepeatsAVX2", "(src []byte, width int) (repeated, done int)",
		"counts the bytes, of the first done, whose element equals the next.")
	v, i, repeated := avx2, zero(), zero()
	cases(arg("width"), widths, func(w int) {
		neighbours(i, w, func(here, next [4]Mem) {
			for k := range here {
				bits := highBits(v.do(vpcmpeq(w), next[k], v.load(here[k])))
				POPCNTL(bits.As32(), bits.As32())
				ADDQ(bits, repeated)
			}
		})
	})
	finish(repeated, i)
}

func sorted() {
	routine("sortedAVX2", "(src []byte, width int, flip uint64) int",
		"returns a number of leading bytes in which no element exceeds the next,\n// comparing them with sign after an exclusive or with flip.")
	v, i, done := avx2, zero(), label("done")
	cases(arg("width"), widths, func(w int) {
		flip := v.splat(arg("flip"), w)
		neighbours(i, w, func(here, next [4]Mem) {
			falls := v.zero()
			for k := range here {
				VPOR(v.do(vpcmpgt(w), v.xor(next[k], flip), v.xor(here[k], flip)), falls, falls)
			}
			VPTEST(falls, falls)
			JNZ(done)
		})
	})
	place(done)
	finish(i)
}
