package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func markPassing() {
	// The low bytes of eight codes and then the high ones, each last first as the marks are.
	apart := GLOBL("bytesApart", RODATA|NOPTR)
	DATA(0, U64(0x00020406080a0c0e))
	DATA(8, U64(0x01030507090b0d0f))

	TEXT("markPassing", NOSPLIT, "func(marks []byte, groups *[4][16]uint8, codes []uint16)")
	marks, codes, left := Mem{Base: base("marks")}, Mem{Base: base("codes")}, length("codes")
	groups := Mem{Base: Load(Param("groups"), GP64())}
	broadcast := func(m Mem) reg.VecVirtual {
		x := YMM()
		VBROADCASTI128(m, x)
		return x
	}
	var tables [4]reg.VecVirtual
	for nibble := range tables {
		tables[nibble] = broadcast(groups.Offset(16 * nibble))
	}
	order, zero, lowNibble, fifteen := broadcast(apart), YMM(), YMM(), GP64()
	VPXOR(zero, zero, zero)
	MOVQ(U32(15), fifteen)
	VMOVQ(fifteen, lowNibble.AsX())
	VPBROADCASTB(lowNibble.AsX(), lowNibble)

	Label("loop")
	var eights [2]reg.VecVirtual
	for k := range eights {
		eights[k] = broadcast(codes.Offset(16 * k))
		VINSERTI128(U8(1), codes.Offset(32+16*k), eights[k], eights[k])
		VPSHUFB(order, eights[k], eights[k])
	}
	nibbles := [4]reg.VecVirtual{YMM(), YMM(), YMM(), YMM()}
	VPUNPCKLQDQ(eights[1], eights[0], nibbles[0])
	VPUNPCKHQDQ(eights[1], eights[0], nibbles[2])
	VPSRLW(U8(4), nibbles[0], nibbles[1])
	VPSRLW(U8(4), nibbles[2], nibbles[3])
	shared := nibbles[0]
	for k, x := range nibbles {
		VPAND(lowNibble, x, x)
		VPSHUFB(x, tables[k], x)
		if k > 0 {
			VPAND(x, shared, shared)
		}
	}
	failed := GP32()
	VPCMPEQB(zero, shared, shared)
	VPMOVMSKB(shared, failed)
	NOTL(failed)
	MOVL(failed, marks)
	ADDQ(Imm(4), marks.Base)
	ADDQ(Imm(64), codes.Base)
	SUBQ(Imm(32), left)
	JNE(LabelRef("loop"))
	VZEROUPPER()
	RET()
}
