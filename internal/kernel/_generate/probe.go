package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func probe() {
	routine("probeAVX2", "(codes []uint32, keys, known [][2]uint64, slots []uint32, first, second uint64) uint64",
		"is two loops, each short so that its cache misses overlap.")
	i, codes, key, slots := zero(), base("codes"), base("keys"), base("slots")
	first, second, mask := arg("first"), arg("second"), address(at(length("slots"), -1))
	loop(i, length("keys"), 1, func() {
		hash, high := loadUnsigned(at(key, 0), 8), GP64()
		MOVQ(at(key, 8), reg.RDX)
		XORQ(first, hash)
		XORQ(second, reg.RDX)
		MULXQ(hash, hash, high)
		XORQ(high, hash)
		IMULQ(first, hash)
		SHRQ(U8(32), hash)
		ANDQ(mask, hash)
		code := loadUnsigned(element(slots, hash, 4), 4)
		SUBL(U8(1), code.As32())
		ADCL(U8(0), code.As32()) // a free slot gives 0
		MOVL(code.As32(), element(codes, i, 4))
		ADDQ(U8(viewSize), key)
	})

	// The last key goes first, so that its bit ends up highest.
	known, found, none, more := base("known"), zero(), xmm.zero(), label("more")
	place(more)
	SUBQ(U8(viewSize), key)
	entry := loadUnsigned(element(codes, i, 4).Offset(-4), 4)
	ADDQ(entry, entry)
	differs := xmm.xor(element(known, entry, 8), xmm.load(at(key, 0)))
	VPTEST(differs, none) // carries if there is no difference
	ADCQ(found, found)
	DECQ(i)
	JNZ(more)
	finish(found)
}
