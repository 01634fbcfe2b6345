package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

var allWidths = []int{1, 2, 4, 8, 16, 32}

func widen() {
	routine("widenAVX2", "(dst []byte, dstWidth int, src []byte, srcWidth int, signed bool) int",
		"returns how many elements it did.")
	i, dst, src, zeros := zero(), base("dst"), base("src"), avx2.zero()
	cases(arg("srcWidth"), allWidths[:5], func(from int) {
		n := elements("src", from)
		cases(arg("dstWidth"), allWidths[log2(from)+1:], func(to int) {
			either("signed", func(signed bool) {
				const chunk = 128
				loaded := max(from, min(to, 8))
				loop(i, n, chunk/to, func() {
					for k := 0; k < chunk/to; k += 32 / loaded {
						x := avx2.loadExtended(element(src, i, from).Offset(k*from), from, loaded, signed)
						for j, out := range extendWords(x, zeros, loaded, to, signed) {
							avx2.store(out, at(dst, k*to+32*j))
						}
					}
					ADDQ(U32(chunk), dst)
				})
			})
		})
	})
	finish(i)
}

// extendWords widens integers of 8 or 16 bytes, for which there is no instruction.
func extendWords(x, zeros vec, from, width int, signed bool) []vec {
	v := avx2
	if from == width {
		return []vec{x}
	}
	if width == 16 {
		x = v.do(VPERMQ, swapMiddle, x)
	}
	sign := zeros
	if signed {
		sign = v.do(VPCMPGTQ, x, zeros)
	}
	if from == 16 {
		sign = v.do(VPUNPCKHQDQ, sign, sign)
		return []vec{halves(lowHalves, x, sign), halves(highHalves, x, sign)}
	}
	even, odd := v.do(VPUNPCKLQDQ, sign, x), v.do(VPUNPCKHQDQ, sign, x)
	if width == 16 {
		return []vec{even, odd}
	}
	evenSign, oddSign := v.do(VPUNPCKLQDQ, sign, sign), v.do(VPUNPCKHQDQ, sign, sign)
	return []vec{
		halves(lowHalves, even, evenSign), halves(lowHalves, odd, oddSign),
		halves(highHalves, even, evenSign), halves(highHalves, odd, oddSign),
	}
}

func narrow() {
	routine("narrowAVX2", "(dst []byte, dstWidth int, src []byte, srcWidth int) int", "returns how many elements it did.")
	v, i, dst, src := avx2, zero(), base("dst"), base("src")
	lowBytes, lowWords := v.constant(0xff, 2), v.constant(0xffff, 4)
	halve := func(a, b vec, width int) vec {
		var packed vec
		switch width {
		case 32:
			return halves(lowHalves, a, b)
		case 16:
			packed = v.do(VPUNPCKLQDQ, b, a)
		case 8:
			packed = v.do(VSHUFPS, evenDwords, b, a)
		case 4:
			packed = v.do(VPACKUSDW, v.and(lowWords, b), v.and(lowWords, a))
		case 2:
			packed = v.do(VPACKUSWB, v.and(lowBytes, b), v.and(lowBytes, a))
		}
		return v.do(VPERMQ, swapMiddle, packed)
	}
	cases(arg("srcWidth"), allWidths[1:], func(from int) {
		n := elements("src", from)
		cases(arg("dstWidth"), allWidths[:log2(from)], func(to int) {
			loop(i, n, 32/to, func() {
				v.store(shrink(from, to, 0, func(k int) vec { return v.load(at(src, 32*k)) }, halve), at(dst, 0))
				ADDQ(U32(32*from/to), src)
				ADDQ(U32(32), dst)
			})
		})
	})
	finish(i)
}

// shrink makes one vector of narrow elements from from/to vectors of wide ones, which
// start at input(k), by halving pairs.
func shrink(from, to, k int, input func(k int) vec, halve func(a, b vec, width int) vec) vec {
	if from == to {
		return input(k)
	}
	a := shrink(from, 2*to, k, input, halve)
	b := shrink(from, 2*to, k+from/to/2, input, halve)
	return halve(a, b, 2*to)
}
