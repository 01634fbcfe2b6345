package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func extractBits() {
	routine("extractBitsAVX2", "(dst, src, mask []uint64)", "packs in each word of dst the bits of src that mask has.")
	i, dst, src, mask := zero(), base("dst"), base("src"), base("mask")
	loop(i, length("dst"), 1, func() {
		word := loadUnsigned(element(src, i, 8), 8)
		PEXTQ(element(mask, i, 8), word, word)
		MOVQ(word, element(dst, i, 8))
	})
	finish()
}

func sumHalves() {
	routine("sumHalvesAVX2", "(words []uint64) (low, high, signs uint64, done int)", "adds up the low halves, the high halves and the sign bits apart, so that none overflows.")
	v, i, words := avx2, zero(), base("words")
	lowDword, low, high, signs := v.constant(1<<32-1, 8), v.zero(), v.zero(), v.zero()
	loop(i, length("words"), 4, func() {
		x := v.load(element(words, i, 8))
		VPADDQ(v.and(lowDword, x), low, low)
		VPADDQ(v.do(VPSRLQ, U8(32), x), high, high)
		VPADDQ(v.do(VPSRLQ, U8(63), x), signs, signs)
	})
	sum := func(x vec) gp { return fold(x, 8, accumulate(VPADDQ)) }
	finish(sum(low), sum(high), sum(signs), i)
}

func onesCount() {
	routine("onesCountAVX2", "(words []uint64) (count, done int)", "keeps several counts, which do not wait on each other.")
	i, words, counts := zero(), base("words"), []gp{zero(), zero(), zero(), zero()}
	loop(i, length("words"), 2*len(counts), func() {
		for k := range 2 * len(counts) {
			ones := loadUnsigned(element(words, i, 8).Offset(8*k), 8)
			POPCNTQ(ones, ones)
			ADDQ(ones, counts[k%len(counts)])
		}
	})
	for _, count := range counts[1:] {
		ADDQ(count, counts[0])
	}
	finish(counts[0], i)
}
