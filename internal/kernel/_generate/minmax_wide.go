package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func minMaxLowWords() {
	routine("minMaxLowWordsAVX2", "(src, valid []byte, width int, masked bool) (lo, hi, excess int64, done int)",
		"returns the range of the low 64 bits of the first done elements.\n// excess is zero if those bits hold the whole of each.")
	v, o := avx2, ordering{avx2, 8, true}
	i, src, valid, zeros, excess := zero(), base("src"), base("valid"), v.zero(), v.zero()
	los := []vec{v.constant(math.MaxInt64, 8), v.constant(math.MaxInt64, 8)}
	his := []vec{v.signBits(8), v.signBits(8)}
	cases(arg("width"), []int{16, 32}, func(w int) {
		either("masked", func(masked bool) {
			loop(i, elements("src", w), 8, func() {
				for k := range 2 {
					low, wrong := splitWide(at(src, 4*k*w), w, zeros)
					below, above := v.do(VPCMPGTQ, low, los[k]), v.do(VPCMPGTQ, his[k], low)
					if masked {
						keep := v.do(VPERMQ, swapMiddle, expandBits(valid, 4*k, 8))
						below, above, wrong = v.and(keep, below), v.and(keep, above), v.and(keep, wrong)
					}
					VPBLENDVB(below, low, los[k], los[k])
					VPBLENDVB(above, low, his[k], his[k])
					VPOR(wrong, excess, excess)
				}
				ADDQ(U32(8*w), src)
				if masked {
					INCQ(valid)
				}
			})
		})
	})
	finish(o.reduce(los, o.min), o.reduce(his, o.max), fold(excess, 8, accumulate(vpor)), i)
}

// splitWide loads four wide integers, in the order 0 2 1 3. It returns their low words,
// and words that are zero where the rest only extends the sign.
func splitWide(m Mem, width int, zeros vec) (low, excess vec) {
	v := avx2
	pair := func(first, offset int) vec {
		if width == 16 {
			return v.load(m.Offset(16 * first))
		}
		return loadHalves(m.Offset(32*first+offset), m.Offset(32*first+32+offset))
	}
	a, b := pair(0, 0), pair(2, 0)
	low = v.do(VPUNPCKLQDQ, b, a)
	sign := v.do(VPCMPGTQ, low, zeros)
	excess = v.xor(sign, v.do(VPUNPCKHQDQ, b, a))
	if width == 32 {
		a, b = pair(0, 16), pair(2, 16)
		VPOR(v.xor(sign, v.do(VPUNPCKLQDQ, b, a)), excess, excess)
		VPOR(v.xor(sign, v.do(VPUNPCKHQDQ, b, a)), excess, excess)
	}
	return low, excess
}

func minMaxLowWordsMasks() {
	routine("minMaxLowWordsAVX512", "(src, valid []byte, width int, masked bool) (lo, hi, excess int64, done int)",
		"is minMaxLowWordsAVX2 with mask registers.")
	v, o := avx512, ordering{avx512, 8, true}
	i, src, valid := zero(), base("src"), base("valid")
	lo, hi, excess := v.constant(math.MaxInt64, 8), v.signBits(8), v.constant(0, 8)
	evenWords := v.load(table("evenOfSixteen", 8, 8, func(i int) int { return 2 * i }))
	oddWords := v.load(table("oddOfSixteen", 8, 8, func(i int) int { return 2*i + 1 }))
	deinterleave := func(a, b vec) (even, odd vec) {
		even, odd = v.load(a), v.load(a)
		VPERMT2Q(b, evenWords, even)
		VPERMT2Q(b, oddWords, odd)
		return even, odd
	}
	keep := K()
	KMOVB(number(0xff).As32(), keep)
	cases(arg("width"), []int{16, 32}, func(w int) {
		either("masked", func(masked bool) {
			loop(i, elements("src", w), 8, func() {
				if masked {
					KMOVB(at(valid, 0), keep)
					INCQ(valid)
				}
				// words[k] holds word k of eight integers.
				words := make([]vec, w/8)
				words[0], words[1] = deinterleave(v.load(at(src, 0)), v.load(at(src, 64)))
				if w == 32 {
					even, odd := deinterleave(v.load(at(src, 128)), v.load(at(src, 192)))
					words[0], words[2] = deinterleave(words[0], even)
					words[1], words[3] = deinterleave(words[1], odd)
				}
				VPMINSQ(words[0], lo, keep, lo)
				VPMAXSQ(words[0], hi, keep, hi)
				sign := v.do(VPSRAQ, U8(63), words[0])
				for _, high := range words[1:] {
					const orDifference = U8(0xf6) // excess | sign ^ high
					VPTERNLOGQ(orDifference, high, sign, keep, excess)
				}
				ADDQ(U32(8*w), src)
			})
		})
	})
	finish(o.reduce([]vec{lo}, o.min), o.reduce([]vec{hi}, o.max), o.reduce([]vec{excess}, accumulate(VPORQ)), i)
}
