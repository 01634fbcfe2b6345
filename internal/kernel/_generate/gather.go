package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

const (
	gatherSignature = "(dst, values []byte, width int, codes []byte, codeWidth int) int"
	gatherDoc       = "It returns how many elements it did, stopping short of a bad code."
)

// gather uses scalar loads. The gather instructions measured slower on Zen 4.
func gather() {
	routine("gatherAVX2", gatherSignature, "loads values one by one.\n// "+gatherDoc)
	const unroll = 8
	i, dst, values, codes, done := zero(), base("dst"), base("values"), base("codes"), label("done")
	cases(arg("codeWidth"), widths, func(cw int) {
		n := elements("codes", cw)
		cases(arg("width"), allWidths, func(w int) {
			limit := elements("values", w)
			loop(i, n, unroll, func() {
				value := func(k int) Mem {
					code := loadUnsigned(element(codes, i, cw).Offset(k*cw), cw)
					CMPQ(code, limit)
					JAE(done)
					if w > 8 {
						SHLQ(U8(log2(w/8)), code)
					}
					return element(values, code, min(w, 8))
				}
				for k := 0; k < unroll; k++ {
					if w != 8 && w != 16 {
						move(value(k), at(dst, k*w), w)
						continue
					}
					// Fewer and wider stores keep more of their cache misses under way.
					out, each := avx2.broadcast(value(k), w), avx2.size/w
					for j := 1; j < each; j++ {
						VPBLENDD(U8((1<<(w/4)-1)<<(j*w/4)), avx2.broadcast(value(k+j), w), out, out)
					}
					avx2.store(out, at(dst, k*w))
					k += each - 1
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

func gatherFew() {
	routine("gatherFewAVX2", "(dst []byte, values *[256]byte, count, width int, codes []byte, codeWidth int) int",
		"keeps up to 8 values of 4 or 8 bytes in registers, for codes of width 1 or 2.\n// "+gatherDoc)
	permuteFew(func(x vec, _ gp, _, _ int) vec { return x })
}

func gatherFewXor() {
	routine("gatherFewXorAVX2", "(dst []byte, values *[256]byte, count, width int, codes []byte, codeWidth int, rest []byte) int",
		"is gatherFewAVX2, and also flips the bits of rest.")
	rest := base("rest")
	permuteFew(func(x vec, i gp, width, offset int) vec { return avx2.xor(element(rest, i, width).Offset(offset), x) })
}

// permuteFew stores what complete makes of each vector of values, which lies at an offset from element i.
func permuteFew(complete func(x vec, i gp, width, offset int) vec) {
	v, i, dst, values, codes, done := avx2, zero(), base("dst"), arg("values"), base("codes"), label("done")
	first, second := v.load(at(values, 0)), v.load(at(values, 32))
	lows := v.do(VPERMQ, swapMiddle, v.do(VSHUFPS, evenDwords, second, first))
	highs := v.do(VPERMQ, swapMiddle, v.do(VSHUFPS, oddDwords, second, first))
	highest := v.splat(address(at(arg("count"), -1)), 4)
	cases(arg("codeWidth"), []int{1, 2}, func(cw int) {
		cases(arg("width"), []int{4, 8}, func(w int) {
			loop(i, elements("codes", cw), 8, func() {
				index := v.loadExtended(element(codes, i, cw), cw, 4, false)
				bad := v.do(VPCMPGTD, highest, index)
				VPTEST(bad, bad)
				JNZ(done)
				emit := func(x vec, offset int) { v.store(complete(x, i, w, offset), element(dst, i, w).Offset(offset)) }
				if w == 4 {
					emit(v.do(VPERMD, first, index), 0)
					return
				}
				index = v.do(VPERMQ, swapMiddle, index)
				low, high := v.do(VPERMD, lows, index), v.do(VPERMD, highs, index)
				emit(v.do(VPUNPCKLDQ, high, low), 0)
				emit(v.do(VPUNPCKHDQ, high, low), 32)
			})
		})
	})
	place(done)
	finish(i)
}

func gatherPermute() {
	routine("gatherPermuteAVX512", "(dst []byte, values *[256]byte, count, width int, codes []byte, codeWidth int) int",
		"keeps values of up to 8 bytes in registers, for codes of width 1 or 2.\n// "+gatherDoc)
	v, i, dst, values, codes, done := avx512, zero(), base("dst"), arg("values"), base("codes"), label("done")
	var quarters [4]vec
	for k := range quarters {
		quarters[k] = v.load(at(values, 64*k))
	}
	cases(arg("codeWidth"), []int{1, 2}, func(cw int) {
		count, n := arg("count"), elements("codes", cw)
		highest := v.splat(address(at(count, -1)), cw)
		cases(arg("width"), widths, func(w int) {
			upperHalf, step := v.constant(uint64(128/w), w), max(64/cw, 64/w)
			permute := byWidth(w, VPERMI2B, VPERMI2W, VPERMI2D, VPERMI2Q)
			loop(i, n, step, func() {
				for k := 0; k < step*cw; k += 64 {
					bad := K()
					vpcmpu(cw)(greater, highest, v.load(element(codes, i, cw).Offset(k)), bad)
					KORTESTQ(bad, bad)
					JNZ(done)
				}
				for k := 0; k < step; k += 64 / w {
					index := loadIndexes(element(codes, i, cw).Offset(k*cw), cw, w)
					upper, lower := K(), v.load(index)
					byWidth(w, VPTESTMB, VPTESTMW, VPTESTMD, VPTESTMQ)(upperHalf, index, upper)
					permute(quarters[1], quarters[0], lower)
					permute(quarters[3], quarters[2], index)
					v.store(v.blendBy(upper, index, lower, w), at(dst, k*w))
				}
				ADDQ(U32(step*w), dst)
			})
		})
	})
	place(done)
	finish(i)
}

// loadIndexes loads codes, which are known to fit, as integers of the given width.
func loadIndexes(codes Mem, codeWidth, width int) vec {
	v := avx512
	if codeWidth <= width {
		return v.loadExtended(codes, codeWidth, width, false)
	}
	index := v.load(table("evenBytes", 64, 1, func(i int) int { return 2 * i }))
	VPERMI2B(codes.Offset(64), v.load(codes), index)
	return index
}
