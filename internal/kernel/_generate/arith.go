package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// mapVectors sets each vector of the argument dst to f of that of src, and adds to i
// the number of elements, of the given width, that it did.
func mapVectors(v isa, i gp, width int, f func(x vec) vec) {
	const unroll = 4
	dst, src := base("dst"), base("src")
	loop(i, length("src"), unroll*v.size/width, func() {
		for k := range unroll {
			v.store(f(v.load(element(src, i, width).Offset(k*v.size))), element(dst, i, width).Offset(k*v.size))
		}
	})
}

func add() {
	routine("addAVX2", "(dst, src []byte, width int, addend uint64) int", "returns how many bytes it did.")
	v, i := avx2, zero()
	cases(arg("width"), widths, func(w int) {
		addend := v.splat(arg("addend"), w)
		mapVectors(v, i, 1, func(x vec) vec { return v.do(vpadd(w), addend, x) })
	})
	finish(i)
}

func progression() {
	routine("progressionAVX2", "(dst []byte, width int, step uint64) int",
		"continues the first 32 bytes of dst, adding step to each element from one\n// vector to the next. It returns how many bytes it did.")
	v, i, dst := avx2, zero(), base("dst")
	cases(arg("width"), widths, func(w int) {
		step := v.splat(arg("step"), w)
		even := v.load(at(dst, 0))
		odd := v.do(vpadd(w), step, even)
		vpadd(w)(step, step, step)
		loop(i, length("dst"), 128, func() {
			for k, x := range []vec{even, odd, even, odd} {
				v.store(x, element(dst, i, 1).Offset(32*k))
				vpadd(w)(step, x, x)
			}
		})
	})
	finish(i)
}

func zigZag() {
	v := avx2
	routine("zigZagDecodeAVX2", "(dst, src []byte, width int) int", "returns how many bytes it did.")
	i := zero()
	cases(arg("width"), widths, func(w int) {
		one := v.constant(1, w)
		mapVectors(v, i, 1, func(x vec) vec {
			odd := v.and(one, x)
			return v.xor(v.do(vpcmpeq(w), one, odd), v.do(vpsrl(w), U8(1), v.xor(odd, x)))
		})
	})
	finish(i)

	routine("zigZagEncodeAVX2", "(dst, src []byte, width int) int", "returns how many bytes it did.")
	i, zeros := zero(), v.zero()
	cases(arg("width"), widths, func(w int) {
		mapVectors(v, i, 1, func(x vec) vec {
			return v.xor(v.do(vpcmpgt(w), x, zeros), v.do(vpadd(w), x, x))
		})
	})
	finish(i)
}

func alpDecode32() {
	routine("alpDecode32AVX2", "(dst []float32, src []int32, f, e uint64) int",
		"takes the bits of f and e, and returns how many elements it did.")
	v, i := avx2, zero()
	f, e := v.splat(arg("f"), 4), v.splat(arg("e"), 4)
	mapVectors(v, i, 4, func(x vec) vec { return v.do(VMULPS, e, v.do(VMULPS, f, v.do(VCVTDQ2PS, x))) })
	finish(i)
}

func alpDecode64(v isa) {
	routine("alpDecode64"+v.name, "(dst []float64, src []int64, f, e uint64) int",
		"takes the bits of f and e, and returns how many elements it did.")
	toFloat := func(x vec) vec { return v.do(VCVTQQ2PD, x) }
	if v == avx2 {
		// AVX2 lacks the conversion. Each half of the integer goes, exactly, into the
		// mantissa of a large power of two. Taking the powers away is exact too, so
		// only the final sum rounds.
		const two52, two84And63 = 0x43300000_00000000, 0x45300000_80000000
		lowBias, highBias, bothBiases := v.constant(two52, 8), v.constant(two84And63, 8), v.constant(two84And63|1<<20, 8)
		toFloat = func(x vec) vec {
			low := YMM()
			VPBLENDD(U8(0b01010101), x, lowBias, low)
			high := v.xor(highBias, v.do(VPSRLQ, U8(32), x))
			return v.do(VADDPD, low, v.do(VSUBPD, bothBiases, high))
		}
	}
	i, f, e := zero(), v.splat(arg("f"), 8), v.splat(arg("e"), 8)
	mapVectors(v, i, 8, func(x vec) vec { return v.do(VMULPD, e, v.do(VMULPD, f, toFloat(x))) })
	finish(i)
}
