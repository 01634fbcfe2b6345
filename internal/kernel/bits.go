package kernel

import "math/bits"

// CompressBits is [Compress] for n elements of one bit. dst needs a word more than the chosen bits fill.
func CompressBits(dst []uint64, src, mask []byte, n int) {
	var packed [64]uint64
	var pending uint64
	at := 0
	push := func(word, mask uint64) {
		count := bits.OnesCount64(mask)
		pending |= word << (at & 63)
		dst[at>>6] = pending
		if at&63+count >= 64 {
			pending = word >> 1 >> (63 - at&63)
		}
		at += count
	}
	words, masks := Cast[uint64](first(src, n/64*8)), Cast[uint64](first(mask, n/64*8))
	for i := 0; i < len(words); i += len(packed) {
		block := packed[:min(len(packed), len(words)-i)]
		for j := extractBitsVector(block, words[i:], masks[i:]); j < len(block); j++ {
			block[j] = extractBits(words[i+j], masks[i+j])
		}
		for j, word := range block {
			push(word, masks[i+j])
		}
	}
	last := maskWord(mask, n&^63, n)
	push(extractBits(maskWord(src, n&^63, n), last), last)
	dst[at>>6] = pending
}

// extractBits packs the bits of word that mask has, a run of them at a time.
func extractBits(word, mask uint64) (packed uint64) {
	for at := 0; mask != 0; {
		start := bits.TrailingZeros64(mask)
		run := mask &^ (mask + mask&-mask)
		packed |= word & run >> (start - at)
		mask, at = mask^run, at+bits.OnesCount64(run)
	}
	return packed
}

// OnesCount returns the number of set bits.
func OnesCount(words []uint64) int {
	count, done := onesCountVector(words)
	for _, w := range words[done:] {
		count += bits.OnesCount64(w)
	}
	return count
}
