// Command fsst writes the amd64 kernels of package fsst. Their
// declarations, which name types that avo cannot see, are in kernels_amd64.go.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func main() {
	ConstraintExpr("!purego")
	decodeGroups()
	advanceCursors()
	Generate()
}

func decodeGroups() {
	const group, symbolLen = 16, 8
	TEXT("decodeGroups", NOSPLIT, "func(dst, codes []byte, words *uint64, infos *uint16) (read, written int, flags uint16)")
	dst, lastOut := Load(Param("dst").Base(), GP64()), Load(Param("dst").Len(), GP64())
	codes, lastRead := Load(Param("codes").Base(), GP64()), Load(Param("codes").Len(), GP64())
	words, infos := Load(Param("words"), GP64()), Load(Param("infos"), GP64())
	LEAQ(Mem{Base: dst, Index: lastOut, Scale: 1, Disp: -group * symbolLen}, lastOut)
	SUBQ(Imm(group), lastRead)

	indexes := AllocLocal(2 * group)
	read, out, flags := GP64(), GP64(), GP32()
	XORQ(read, read)
	XORL(flags, flags)
	MOVQ(dst, out)
	ones, previousEscapes := XMM(), XMM()
	VPCMPEQB(ones, ones, ones)
	VPXOR(previousEscapes, previousEscapes, previousEscapes)

	Label("loop")
	CMPQ(read, lastRead)
	JGT(LabelRef("done"))
	CMPQ(out, lastOut)
	JGT(LabelRef("done"))
	bytes, escapes, literals, half := XMM(), XMM(), XMM(), XMM()
	VMOVDQU(Mem{Base: codes, Index: read, Scale: 1}, bytes)
	VPCMPEQB(ones, bytes, escapes)
	VPALIGNR(Imm(group-1), previousEscapes, escapes, literals)
	VPTEST(escapes, literals)
	JNE(LabelRef("done"))
	VMOVDQA(escapes, previousEscapes)

	Comment("Widen the bytes to table indexes, adding 256 to literals.")
	VPABSB(literals, literals)
	VPUNPCKLBW(literals, bytes, half)
	VMOVDQU(half, indexes)
	VPUNPCKHBW(literals, bytes, half)
	VMOVDQU(half, indexes.Offset(group))
	for i := range group {
		index, word, info := GP64(), GP64(), GP64()
		MOVWLZX(indexes.Offset(2*i), index.As32())
		MOVQ(Mem{Base: words, Index: index, Scale: 8}, word)
		MOVWLZX(Mem{Base: infos, Index: index, Scale: 2}, info.As32())
		MOVQ(word, Mem{Base: out})
		ORL(info.As32(), flags)
		MOVBLZX(info.As8(), info.As32())
		ADDQ(info, out)
	}
	ADDQ(Imm(group), read)
	JMP(LabelRef("loop"))

	Label("done")
	Comment("Give back an escape whose literal is in the next group.")
	pending := GP64()
	VPMOVMSKB(previousEscapes, pending.As32())
	SHRL(Imm(group-1), pending.As32())
	SUBQ(pending, read)
	SUBQ(dst, out)
	Store(read, Return("read"))
	Store(out, Return("written"))
	Store(flags.As16(), Return("flags"))
	RET()
}

func advanceCursors() {
	const (
		cursorPos, cursorEnd, cursorRow, cursorSize = 0, 4, 8, 12
		longWord, longShift, longMatch              = 0, 8, 10
		hashSlots                                   = 1 << 11
	)
	TEXT("advanceCursors", NOSPLIT, "func(cursors []struct{}, text, sparse []byte, ends *uint32, long *struct{}, short *uint16) int")
	cursor, end := Mem{Base: Load(Param("cursors").Base(), GP64())}, Load(Param("cursors").Len(), GP64())
	text, sparse := Load(Param("text").Base(), GP64()), Load(Param("sparse").Base(), GP64())
	ends, long, short := Load(Param("ends"), GP64()), Load(Param("long"), GP64()), Load(Param("short"), GP64())
	kept := Mem{Base: Load(Param("cursors").Base(), GP64())}
	IMUL3Q(Imm(cursorSize), end, end)
	ADDQ(cursor.Base, end)

	Label("loop")
	pos, word, slot, match, scratch := GP64(), GP64(), GP64(), GP64(), GP64()
	MOVL(cursor.Offset(cursorPos), pos.As32())
	MOVL(cursor.Offset(cursorEnd), scratch.As32())
	SUBL(pos.As32(), scratch.As32())
	MOVL(U32(8), slot.As32())
	CMPL(scratch.As32(), slot.As32())
	CMOVLHI(slot.As32(), scratch.As32())
	SHLL(Imm(3), scratch.As32())
	BZHIQ(scratch, Mem{Base: text, Index: pos, Scale: 1}, word)

	Comment("hashSlot, whose low bits need only the low bits of its factor.")
	MOVL(word.As32(), scratch.As32())
	ANDL(U32(0xffffff), scratch.As32())
	IMUL3L(U32(2971215073%hashSlots), word.As32(), slot.As32())
	SHRL(Imm(15), scratch.As32())
	XORL(scratch.As32(), slot.As32())
	ANDL(U32(hashSlots-1), slot.As32())
	SHLL(Imm(4), slot.As32())
	entry := Mem{Base: long, Index: slot, Scale: 1}
	MOVWLZX(word.As16(), match.As32())
	MOVWLZX(Mem{Base: short, Index: match, Scale: 2}, match.As32())
	MOVBLZX(entry.Offset(longShift), scratch.As32())
	SHLXQ(scratch, word, scratch)
	CMPQ(scratch, entry.Offset(longWord))
	CMOVWEQ(entry.Offset(longMatch), match.As16())

	Comment("Write the code, and a literal that counts only after an escape.")
	row, out := slot, scratch
	MOVBLZX(cursor.Offset(cursorRow), row.As32())
	MOVL(Mem{Base: ends, Index: row, Scale: 4}, out.As32())
	MOVB(match.As8(), Mem{Base: sparse, Index: out, Scale: 1})
	MOVB(word.As8(), Mem{Base: sparse, Index: out, Scale: 1, Disp: 1})
	CMPB(match.As8(), Imm(255))
	SBBL(I32(-2), out.As32())
	MOVL(out.As32(), Mem{Base: ends, Index: row, Scale: 4})

	Comment("Keep the cursor if it has text left.")
	SHRL(Imm(8), match.As32())
	ADDL(match.As32(), pos.As32())
	MOVL(cursor.Offset(cursorEnd), scratch.As32())
	MOVL(pos.As32(), kept.Offset(cursorPos))
	MOVL(scratch.As32(), kept.Offset(cursorEnd))
	MOVB(row.As8(), kept.Offset(cursorRow))
	LEAQ(kept.Offset(cursorSize), word)
	CMPL(pos.As32(), scratch.As32())
	CMOVQCS(word, kept.Base)

	ADDQ(Imm(cursorSize), cursor.Base)
	CMPQ(cursor.Base, end)
	JCS(LabelRef("loop"))
	SUBQ(Load(Param("cursors").Base(), GP64()), kept.Base)
	Store(kept.Base, ReturnIndex(0))
	RET()
}
