package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// ordering emits the minimum and maximum of one kind of integer.
type ordering struct {
	v      isa
	width  int
	signed bool
}

// emulated reports whether there is no instruction for it, only a signed comparison.
func (o ordering) emulated() bool { return o.v == avx2 && o.width == 8 }

func (o ordering) min(x, acc vec) {
	switch {
	case o.emulated():
		VPBLENDVB(avx2.do(VPCMPGTQ, x, acc), x, acc, acc)
	case o.signed:
		byWidth(o.width, VPMINSB, VPMINSW, VPMINSD, VPMINSQ)(x, acc, acc)
	default:
		byWidth(o.width, VPMINUB, VPMINUW, VPMINUD, VPMINUQ)(x, acc, acc)
	}
}

func (o ordering) max(x, acc vec) {
	switch {
	case o.emulated():
		VPBLENDVB(avx2.do(VPCMPGTQ, acc, x), x, acc, acc)
	case o.signed:
		byWidth(o.width, VPMAXSB, VPMAXSW, VPMAXSD, VPMAXSQ)(x, acc, acc)
	default:
		byWidth(o.width, VPMAXUB, VPMAXUW, VPMAXUD, VPMAXUQ)(x, acc, acc)
	}
}

// reduce combines all the elements of accs.
func (o ordering) reduce(accs []vec, combine func(x, acc vec)) gp {
	for _, other := range accs[1:] {
		combine(other, accs[0])
	}
	if o.v == avx2 {
		return fold(accs[0], o.width, combine)
	}
	x := accs[0]
	combine(o.v.do(VSHUFI64X2, U8(0b01_00_11_10), x, x), x)
	combine(o.v.do(VSHUFI64X2, U8(0b10_11_00_01), x, x), x)
	for shift := 8; shift >= o.width; shift /= 2 {
		upper := ZMM()
		VPSRLDQ(U8(shift), x, upper)
		combine(upper, x)
	}
	r := GP64()
	VMOVQ(x.AsX(), r)
	return r
}

// A laneFilter takes the k-th vector of a step, and puts seed in place of elements to ignore.
type laneFilter func(x, seed vec, width, k int) vec

// scanMinMax is the body of the routines that find the range of integers.
func scanMinMax(v isa, filter laneFilter, advance func(elements int)) {
	const unroll = 4
	i, src, lo, hi := zero(), base("src"), GP64(), GP64()
	cases(arg("width"), widths, func(w int) {
		either("signed", func(signed bool) {
			o, seed := ordering{v, w, signed}, v.splat(arg("seed"), w)
			flipped := o.emulated() && !signed
			key := func(x vec) vec { return x }
			if flipped {
				sign := v.signBits(w)
				key = func(x vec) vec { return v.xor(sign, x) }
			}
			var los, his []vec
			for range unroll {
				los, his = append(los, v.load(key(seed))), append(his, v.load(key(seed)))
			}
			loop(i, elements("src", w), unroll*v.size/w, func() {
				for k := range unroll {
					x := key(filter(v.load(element(src, i, w).Offset(k*v.size)), seed, w, k))
					o.min(x, los[k])
					o.max(x, his[k])
				}
				advance(unroll * v.size / w)
			})
			MOVQ(o.reduce(los, o.min), lo)
			MOVQ(o.reduce(his, o.max), hi)
			if flipped {
				BTCQ(U8(63), lo)
				BTCQ(U8(63), hi)
			}
		})
	})
	finish(lo, hi, i)
}

func minMax(v isa) {
	routine("minMax"+v.name, "(src []byte, width int, signed bool, seed uint64) (lo, hi uint64, done int)",
		"returns the range of seed and the first done elements, in the low bytes of lo and hi.")
	scanMinMax(v, func(x, _ vec, _, _ int) vec { return x }, func(int) {})
}

func minMaxValid(v isa) {
	routine("minMaxValid"+v.name, "(src, valid []byte, width int, signed bool, seed uint64) (lo, hi uint64, done int)",
		"is minMax"+v.name+" over the valid elements.")
	valid := base("valid")
	scanMinMax(v, func(x, seed vec, w, k int) vec {
		lanes := v.size / w
		if v == avx2 {
			return blend(expandBits(valid, k*lanes, w), x, seed)
		}
		keep := K()
		kmov(lanes)(at(valid, k*lanes/8), keep)
		return v.blendBy(keep, x, v.load(seed), w)
	}, func(elements int) { ADDQ(U8(elements/8), valid) })
}

func maxEnd() {
	routine("maxEndAVX2", "(offsets, sizes []uint32) (end uint64, done int)",
		"returns the greatest sum of the first done pairs, saturated, in the low half of end.")
	v, o := avx2, ordering{avx2, 4, false}
	i, offsets, sizes := zero(), base("offsets"), base("sizes")
	ones, end := v.constant(math.MaxUint32, 4), v.zero()
	loop(i, length("offsets"), 16, func() {
		for k := range 2 {
			offset := v.load(element(offsets, i, 4).Offset(k * v.size))
			size := v.do(VPMINUD, element(sizes, i, 4).Offset(k*v.size), v.xor(ones, offset))
			o.max(v.do(VPADDD, size, offset), end)
		}
	})
	finish(o.reduce([]vec{end}, o.max), i)
}

// expandBits turns the bits of a bitmap, from the given one on, into a vector of masks.
func expandBits(bitmap gp, from, width int) vec {
	v := avx2
	bits := v.broadcast(at(bitmap, from/8), max(4/width, 1))
	if width == 1 {
		VPSHUFB(table("byteOfBit", 32, 1, func(i int) int { return i / 8 }), bits, bits)
	}
	selector := table(fmt.Sprintf("bitOfLane%d_%d", width, from%8), 32/width, width, func(i int) int {
		return 1 << ((from%8 + i) % (8 * width))
	})
	return v.do(vpcmpeq(width), selector, v.and(selector, bits))
}
