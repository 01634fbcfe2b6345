package main

import (
	"hash/crc32"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// The method is that of Gopal and others, "Fast CRC computation for generic polynomials using PCLMULQDQ".
// Polynomials have 33 bits, and the highest power is in the lowest.
const (
	crcPolynomial = crc32.IEEE<<1 | 1
	crcReciprocal = 0x1f7011641 // x^64 divided by crcPolynomial
)

// powerOfX returns x^n modulo crcPolynomial.
func powerOfX(n int) int {
	power := uint32(1 << 31)
	for range n {
		power = power>>1 ^ crc32.IEEE*(power&1)
	}
	return int(power) << 1
}

// carryFactor returns what moves one half of 16 bytes so many bits ahead.
func carryFactor(bits, half int) int { return powerOfX(bits + 32 - 64*half) }

// carryless multiplies the low halves of each 16 bytes, or for half 1 the high ones.
func (v isa) carryless(half int, a Op, b vec) vec {
	out := v.new()
	VPCLMULQDQ(U8(0x11*half), a, b, out)
	return out
}

func checksum() {
	const size = 128
	routine("crc32AVX2", "(state uint64, data []byte) (next uint64, done int)", "needs VPCLMULQDQ, and at least 128 bytes.")
	v, i, data := avx2, number(size), base("data")
	step := v.broadcast(table("crcStep", 2, 8, func(half int) int { return carryFactor(8*size, half) }), 16)
	var sums [size / 32]vec
	for k := range sums {
		sums[k] = v.load(at(data, 32*k))
	}
	VPXOR(toVector(arg("state")).AsY(), sums[0], sums[0])
	loop(i, length("data"), size, func() {
		for k, sum := range sums {
			low, high := v.carryless(0, step, sum), v.carryless(1, step, sum)
			VPXOR(high, v.xor(element(data, i, 1).Offset(32*k), low), sum)
		}
	})

	Comment("Carry all to the end, which leaves 96 bits; then 64, and then their remainder.")
	toEnd := table("crcToEnd", size/8, 8, func(k int) int { return carryFactor(8*size-64-k/2*128, k%2) })
	x := v.zero()
	for k, sum := range sums {
		for half := range 2 {
			VPXOR(v.carryless(half, toEnd.Offset(32*k), sum), x, x)
		}
	}
	VPXOR(halves(1, x, x), x, x)
	lowDword := v.constant(1<<32-1, 8)
	times := func(x vec, factor int) vec {
		return v.carryless(0, v.constant(uint64(factor), 8), v.and(lowDword, x))
	}
	x = v.xor(times(x, powerOfX(64)), v.do(variadic(VPSRLDQ), U8(4), x))
	x = v.xor(times(times(x, crcReciprocal), crcPolynomial), x)
	next := GP64()
	VPEXTRD(U8(1), x.AsX(), next.As32())
	finish(next, i)
}
