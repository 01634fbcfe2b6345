package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func views() {
	routine("viewsAVX2", "(dst, data []byte, offsets []uint32, buffer, lastStart uint64) int",
		"loads 16 bytes for each view, so it stops short of an offset past lastStart.\n// It returns how many views it did.")
	v, i, dst, data, offsets, done := avx2, zero(), base("dst"), base("data"), base("offsets"), label("done")
	buffer, lastStart := v.splat(arg("buffer"), 4), v.splat(arg("lastStart"), 4)
	maxInline, prefixLength := v.constant(12, 4), v.constant(4, 4)
	// Even views go to the low half and odd ones to the high half, so that in-lane
	// interleaving yields them in pairs.
	byParity := v.load(table("byParity", 8, 4, func(i int) int { return i%4*2 + i/4 }))
	// The position in the value of each byte of a view. No value reaches those of the length.
	positions := v.load(table("viewPositions", 32, 1, func(i int) int { return (i%16 - 4) & 0x7f }))
	loop(i, address(at(length("offsets"), -1)), 8, func() {
		offset := func(k int) Mem { return element(offsets, i, 4).Offset(4 * k) }
		starts := v.do(VPERMD, offset(0), byParity)
		beyond := v.xor(lastStart, v.do(VPMAXUD, lastStart, starts))
		VPTEST(beyond, beyond)
		JNZ(done)

		lengths := v.do(VPSUBD, starts, v.do(VPERMD, offset(1), byParity))
		inline := v.do(VPCMPEQD, lengths, v.do(VPMINUD, maxInline, lengths))
		kept := blend(inline, lengths, prefixLength)
		buffers := v.andNot(buffer, inline)
		VPANDN(starts, inline, starts)
		for half, interleave := range []instruction{VPUNPCKLDQ, VPUNPCKHDQ} {
			heads, tails := v.do(interleave, v.zero(), lengths), v.do(interleave, starts, buffers)
			for j, join := range []instruction{VPUNPCKLQDQ, VPUNPCKHQDQ} {
				pair := 2*half + j
				text := loadHalves(element(data, loadUnsigned(offset(2*pair), 4), 1), element(data, loadUnsigned(offset(2*pair+1), 4), 1))
				spread := table(fmt.Sprintf("spreadByte%d", 4*pair), 32, 1, func(int) int { return 4 * pair })
				keep := v.do(VPCMPGTB, positions, v.do(VPSHUFB, spread, kept))
				v.store(v.or(v.and(keep, shiftBytesLeft(text, 4)), v.do(join, tails, heads)), at(dst, 32*pair))
			}
		}
		ADDQ(U32(128), dst)
	})
	place(done)
	finish(i)
}

func prefixSum() {
	routine("prefixSumAVX2", "(dst []uint32, lengths []byte, width int) (total uint64, done int)",
		"writes the running sums of lengths of width 1, 2 or 4.")
	v, i, dst, lengths := avx2, zero(), base("dst"), base("lengths")
	carry, total, lastLane, lowDwords := v.zero(), v.zero(), v.constant(7, 4), v.constant(1<<32-1, 8)
	cases(arg("width"), widths[:3], func(w int) {
		loop(i, elements("lengths", w), 8, func() {
			x := v.loadExtended(element(lengths, i, w), w, 4, false)
			VPADDQ(v.do(VPADDQ, v.and(lowDwords, x), v.do(VPSRLQ, U8(32), x)), total, total)
			VPADDD(shiftBytesLeft(x, 4), x, x)
			VPADDD(shiftBytesLeft(x, 8), x, x)
			const lowHalfUp = 0x08
			sums := v.do(VPSHUFD, U8(0xff), x)
			VPADDD(halves(lowHalfUp, sums, sums), x, x)
			v.store(v.do(VPADDD, carry, x), element(dst, i, 4))
			VPADDD(v.do(VPERMD, x, lastLane), carry, carry)
		})
	})
	finish(fold(total, 8, accumulate(VPADDQ)), i)
}

func ascii() {
	routine("asciiAVX2", "(b []byte) int", "returns a number of leading bytes that are ASCII.")
	v, i, b, done := avx2, zero(), base("b"), label("done")
	loop(i, length("b"), 128, func() {
		seen := v.load(element(b, i, 1))
		for k := 1; k < 4; k++ {
			VPOR(element(b, i, 1).Offset(32*k), seen, seen)
		}
		bits := highBits(seen)
		TESTL(bits.As32(), bits.As32())
		JNZ(done)
	})
	place(done)
	finish(i)
}

// nibbles is a set of the values 0 to 15.
type nibbles uint16

func between(lo, hi int) nibbles { return nibbles(1<<(hi+1) - 1<<lo) }
func only(n int) nibbles         { return between(n, n) }

// badPairs lists the faults that show in two neighbouring bytes, by the high and low
// nibble of the first and the high nibble of the second. Each gets a bit in three
// 16-entry tables, and is present if all three lookups have it. The method is that of
// Keiser and Lemire, "Validating UTF-8 in less than one instruction per byte".
var badPairs = [8][3]nibbles{
	{between(0xc, 0xf), between(0, 0xf), ^between(8, 0xb)}, // a lead without a continuation
	{between(0, 7), between(0, 0xf), between(8, 0xb)},      // a continuation after ASCII
	{only(0xc), between(0, 1), between(8, 0xb)},            // overlong in two bytes
	{only(0xe), only(0), between(8, 9)},                    // overlong in three
	{only(0xe), only(0xd), between(0xa, 0xb)},              // a surrogate
	{only(0xf), between(4, 0xf), between(9, 0xb)},          // past U+10FFFF
	{only(0xf), only(0) | between(5, 0xf), only(8)},        // overlong in four, or past U+10FFFF
	{between(8, 0xb), between(0, 0xf), between(8, 0xb)},    // two continuations: right only after a long lead
}

func utf8() {
	routine("utf8AVX2", "(b []byte) int",
		"returns a number of leading bytes that are valid UTF-8, except that their\n// last character may be cut short, or be a single bad lead byte.")
	v, i, b, done := avx2, zero(), base("b"), label("done")
	var lookups [3]vec
	for k := range lookups {
		lookups[k] = v.broadcast(table(fmt.Sprintf("badPairs%d", k), 16, 1, func(nibble int) (faults int) {
			for bit, fault := range badPairs {
				faults |= int(fault[k]>>nibble&1) << bit
			}
			return faults
		}), 16)
	}
	lowNibble, highBit := v.constant(0x0f, 1), v.constant(0x80, 1)
	threeByteLead, fourByteLead := v.constant(0xe0-0x80, 1), v.constant(0xf0-0x80, 1)
	highNibble := func(x vec) vec { return v.and(lowNibble, v.do(VPSRLW, U8(4), x)) }
	faults := func(before, x vec) vec {
		straddle := halves(0x21, before, x)
		back := func(n int) vec { return v.do(VPALIGNR, U8(16-n), straddle, x) }
		first := back(1)
		found := v.do(VPSHUFB, highNibble(first), lookups[0])
		VPAND(v.do(VPSHUFB, v.and(lowNibble, first), lookups[1]), found, found)
		VPAND(v.do(VPSHUFB, highNibble(x), lookups[2]), found, found)
		afterLongLead := v.or(v.do(VPSUBUSB, threeByteLead, back(2)), v.do(VPSUBUSB, fourByteLead, back(3)))
		return v.xor(v.and(highBit, afterLongLead), found)
	}
	before := v.zero()
	loop(i, length("b"), 64, func() {
		x, y, next := v.load(element(b, i, 1)), v.load(element(b, i, 1).Offset(32)), label("next")
		VPTEST(highBit, v.or(before, v.or(x, y)))
		JZ(next)
		found := v.or(faults(before, x), faults(x, y))
		VPTEST(found, found)
		JNZ(done)
		place(next)
		v.store(y, before)
	})
	place(done)
	finish(i)
}
