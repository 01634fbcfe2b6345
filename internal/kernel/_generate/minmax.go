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

// A loader returns the k-th vector of a step. Elements to ignore are replaced by seed.
type loader func(x, seed vec, width, k int) vec

// scanMinMax is the body of the routines that find the range of integers.
func scanMinMax(v isa, filter loader, advance func(elements int)) {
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
		return v.do(vpblendm(w), x, seed, keep)
	}, func(elements int) { ADDQ(U8(elements/8), valid) })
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

func minMaxFloat() {
	routine("minMaxFloatAVX2", "(src []byte, width int) (lo, hi uint64, numbers, done int)",
		"returns the bits of the range of the first done elements, and how many are not NaN.")
	v, i, src, lo, hi, numbers := avx2, zero(), base("src"), GP64(), GP64(), GP64()
	cases(arg("width"), []int{4, 8}, func(w int) {
		infinity := map[int]uint64{4: 0x7f8 << 20, 8: 0x7ff << 52}[w]
		// These return their first operand, the accumulator, when the other is NaN.
		vmin, vmax := byFloat(w, VMINPS, VMINPD), byFloat(w, VMAXPS, VMAXPD)
		var los, his []vec
		for range 4 {
			los, his = append(los, v.constant(infinity, w)), append(his, v.constant(infinity|1<<(8*w-1), w))
		}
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
