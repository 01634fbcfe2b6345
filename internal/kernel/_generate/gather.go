package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

const (
	gatherSignature = "(dst, values []byte, width int, codes []byte, codeWidth int) int"
	gatherDoc       = "It returns how many elements it did, stopping short of a bad code."
)

// gather uses scalar loads. The gather instructions are slower on Zen, and on Intel
// CPUs whose microcode mitigates Downfall.
func gather() {
	routine("gatherAVX2", gatherSignature, "loads values one by one.\n// "+gatherDoc)
	const unroll = 8
	i, dst, values, codes, done := zero(), base("dst"), base("values"), base("codes"), label("done")
	cases(arg("codeWidth"), widths, func(cw int) {
		n := elements("codes", cw)
		cases(arg("width"), allWidths, func(w int) {
			limit := elements("values", w)
			loop(i, n, unroll, func() {
				for k := range unroll {
					code := loadUnsigned(element(codes, i, cw).Offset(k*cw), cw)
					CMPQ(code, limit)
					JAE(done)
					if w > 8 {
						SHLQ(U8(log2(w/8)), code)
					}
					move(element(values, code, min(w, 8)), at(dst, k*w), w)
				}
				ADDQ(U32(unroll*w), dst)
			})
		})
	})
	place(done)
	finish(i)
}

func gatherShuffle() {
	routine("gatherShuffleAVX2", "(dst []byte, values *[256]byte, count int, codes []byte, codeWidth int) int",
		"looks up bytes, 16 values to a shuffle, by codes of width 1 or 2.\n// "+gatherDoc)
	v, i, dst, values, codes, done := avx2, zero(), base("dst"), arg("values"), base("codes"), label("done")
	count, sixteen, spill := arg("count"), v.constant(16, 1), v.constant(0x70, 1)
	cases(arg("codeWidth"), []int{1, 2}, func(cw int) {
		highest := v.splat(address(at(count, -1)), cw)
		loop(i, elements("codes", cw), 32, func() {
			x := v.load(element(codes, i, cw))
			var excess vec
			if cw == 1 {
				excess = v.do(VPSUBUSB, highest, x)
			} else {
				y := v.load(element(codes, i, cw).Offset(32))
				excess = v.do(VPSUBUSW, highest, v.do(VPMAXUW, x, y))
				x = v.do(VPERMQ, swapMiddle, v.do(VPACKUSWB, y, x))
			}
			VPTEST(excess, excess)
			JNZ(done)

			// Codes outside the current 16 get their high bit set, which selects zero.
			out, from, more := v.zero(), zero(), label("more")
			place(more)
			VPOR(v.do(VPSHUFB, v.do(VPADDUSB, spill, x), v.broadcast(element(values, from, 1), 16)), out, out)
			VPSUBB(sixteen, x, x)
			ADDQ(U8(16), from)
			CMPQ(from, count)
			JB(more)
			v.store(out, element(dst, i, 1))
		})
	})
	place(done)
	finish(i)
}

func gatherPermute() {
	routine("gatherPermuteAVX512", "(dst []byte, values *[256]byte, count, width int, codes []byte, codeWidth int) int",
		"keeps values of up to 16 bytes in registers, for codes of width 1 or 2.\n// "+gatherDoc)
	v, i, dst, values, codes, done := avx512, zero(), base("dst"), arg("values"), base("codes"), label("done")
	var quarters [4]vec
	for k := range quarters {
		quarters[k] = v.load(at(values, 64*k))
	}
	cases(arg("codeWidth"), []int{1, 2}, func(cw int) {
		count, n := arg("count"), elements("codes", cw)
		highest := v.splat(address(at(count, -1)), cw)
		cases(arg("width"), allWidths[:5], func(w int) {
			unit := min(w, 8)
			upperHalf := v.constant(uint64(128/unit), unit)
			step := max(64/cw, 64/w)
			loop(i, n, step, func() {
				for k := 0; k < step*cw; k += 64 {
					bad := K()
					vpcmpu(cw)(greater, highest, v.load(element(codes, i, cw).Offset(k)), bad)
					KORTESTQ(bad, bad)
					JNZ(done)
				}
				for k := 0; k < step; k += 64 / unit {
					for j, index := range permuteIndexes(element(codes, i, cw).Offset(k*cw), cw, w) {
						permute, upper, lower := byWidth(unit, VPERMI2B, VPERMI2W, VPERMI2D, VPERMI2Q), K(), v.load(index)
						byWidth(unit, VPTESTMB, VPTESTMW, VPTESTMD, VPTESTMQ)(upperHalf, index, upper)
						permute(quarters[1], quarters[0], lower)
						permute(quarters[3], quarters[2], index)
						v.store(v.do(vpblendm(unit), index, lower, upper), at(dst, k*w+64*j))
					}
				}
				ADDQ(U32(step*w), dst)
			})
		})
	})
	place(done)
	finish(i)
}

func vpblendm(width int) instruction {
	return byWidth(width, VPBLENDMB, VPBLENDMW, VPBLENDMD, VPBLENDMQ)
}

// permuteIndexes loads codes as indexes for values of the given width. A value of 16
// bytes is two of 8, so its codes fill two vectors.
func permuteIndexes(codes Mem, codeWidth, width int) []vec {
	v := avx512
	switch {
	case codeWidth > width:
		index := v.load(table("evenBytes", 64, 1, func(i int) int { return 2 * i }))
		VPERMI2B(codes.Offset(64), v.load(codes), index)
		return []vec{index}
	case width == 16:
		x := v.loadExtended(codes, codeWidth, 8, false)
		VPADDQ(x, x, x)
		twice := table("eachTwice", 16, 8, func(i int) int { return i / 2 })
		odd := table("oddWords", 8, 8, func(i int) int { return i % 2 })
		return []vec{
			v.do(VPADDQ, odd, v.do(VPERMQ, x, v.load(twice))),
			v.do(VPADDQ, odd, v.do(VPERMQ, x, v.load(twice.Offset(64)))),
		}
	}
	return []vec{v.loadExtended(codes, codeWidth, width, false)}
}
