package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func minMaxFloat() {
	routine("minMaxFloatAVX2", "(src []byte, width int) (lo, hi uint64, numbers, done int)",
		"returns the bits of the range of the first done elements, and how many are not NaN.")
	v, i, src, lo, hi, numbers := avx2, zero(), base("src"), GP64(), GP64(), GP64()
	cases(arg("width"), []int{4, 8}, func(w int) {
		// These return their first operand, the accumulator, when the other is NaN.
		vmin, vmax := byFloat(w, VMINPS, VMINPD), byFloat(w, VMAXPS, VMAXPD)
		los, his := emptyRanges(v, w)
		// They also take the zeros for equal, so the signs are tracked apart.
		negative, positive, count := v.zero(), v.zero(), v.zero()
		loop(i, elements("src", w), 128/w, func() {
			for k := range los {
				x := v.load(element(src, i, w).Offset(32 * k))
				vmin(los[k], x, los[k])
				vmax(his[k], x, his[k])
				number := v.do(byFloat(w, VCMPPS, VCMPPD), floatOrdered, x, x)
				vpsub(w)(number, count, count)
				VPOR(v.and(number, x), negative, negative)
				VPOR(v.andNot(number, x), positive, positive)
			}
		})
		o, sign := ordering{v: v, width: w}, v.signBits(w)
		MOVQ(o.reduce(los, accumulate(vmin)), lo)
		MOVQ(o.reduce(his, accumulate(vmax)), hi)
		ORQ(fold(v.and(sign, negative), w, accumulate(vpor)), lo)
		ANDNQ(hi, fold(v.and(sign, positive), w, accumulate(vpor)), hi)
		MOVQ(fold(count, w, accumulate(vpadd(w))), numbers)
		ANDL(numbers.As32(), numbers.As32()) // clears the upper half
	})
	finish(lo, hi, numbers, i)
}

func minMaxFloatRange() {
	routine("minMaxFloatAVX512", "(src []byte, width int) (lo, hi uint64, numbers, done int)",
		"is minMaxFloatAVX2 with an instruction that orders the zeros.")
	const least, greatest = U8(0b0100), U8(0b0101)
	v, i, src, lo, hi, numbers := avx512, zero(), base("src"), GP64(), GP64(), zero()
	cases(arg("width"), []int{4, 8}, func(w int) {
		vrange := byFloat(w, VRANGEPS, VRANGEPD)
		los, his := emptyRanges(v, w)
		loop(i, elements("src", w), len(los)*v.size/w, func() {
			for k := range los {
				x, number, bits := v.load(element(src, i, w).Offset(v.size*k)), K(), GP64()
				byFloat(w, VCMPPS, VCMPPD)(floatOrdered, x, x, number)
				vrange(least, x, los[k], number, los[k])
				vrange(greatest, x, his[k], number, his[k])
				KMOVW(number, bits.As32())
				ADDQ(popCount(bits), numbers)
			}
		})
		o := ordering{v: v, width: w}
		MOVQ(o.reduce(los, func(x, acc vec) { vrange(least, x, acc, acc) }), lo)
		MOVQ(o.reduce(his, func(x, acc vec) { vrange(greatest, x, acc, acc) }), hi)
	})
	finish(lo, hi, numbers, i)
}

// emptyRanges returns accumulators that start at the two infinities.
func emptyRanges(v isa, width int) (los, his []vec) {
	infinity := map[int]uint64{4: 0x7f8 << 20, 8: 0x7ff << 52}[width]
	lo, hi := v.constant(infinity, width), v.constant(infinity|1<<(8*width-1), width)
	for range 4 {
		los, his = append(los, v.load(lo)), append(his, v.load(hi))
	}
	return los, his
}
