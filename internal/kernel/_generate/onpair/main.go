// Command onpair writes the amd64 kernels of package onpair. Their
// declarations, which name types that avo cannot see, are in kernels_amd64.go.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	decodeGroups()
	for _, stride := range []int{8, 4, 2, 1} {
		descend(stride)
	}
	emit()
	markHalves()
	markPassing()
	Generate()
}

func base(param string) reg.Register   { return Load(Param(param).Base(), GP64()) }
func length(param string) reg.Register { return Load(Param(param).Len(), GP64()) }

func decodeGroups() {
	const group, tokenLen = 8, 16
	TEXT("decodeGroups", NOSPLIT, "func(dst []byte, codes []uint16, tokens [][16]byte, lengths []uint8) (read, written int)")
	dst, codes, tokens, lengths := base("dst"), base("codes"), base("tokens"), base("lengths")

	lastOut, lastRead, maxCode := length("dst"), length("codes"), length("lengths")
	LEAQ(Mem{Base: dst, Index: lastOut, Scale: 1, Disp: -group * tokenLen}, lastOut)
	SUBQ(Imm(group), lastRead)
	DECQ(maxCode)
	limit := XMM()
	VMOVQ(maxCode, limit)
	VPBROADCASTW(limit, limit)
	read, out := GP64(), GP64()
	XORQ(read, read)
	MOVQ(dst, out)

	Label("loop")
	CMPQ(read, lastRead)
	JGT(LabelRef("done"))
	CMPQ(out, lastOut)
	JGT(LabelRef("done"))
	excess := XMM()
	VMOVDQU(Mem{Base: codes, Index: read, Scale: 2}, excess)
	VPSUBUSW(limit, excess, excess)
	VPTEST(excess, excess)
	JNE(LabelRef("done"))
	PREFETCHT0(Mem{Base: out, Disp: 512})
	for i := range group {
		code, size, token := GP64(), GP64(), XMM()
		MOVWLZX(Mem{Base: codes, Index: read, Scale: 2, Disp: 2 * i}, code.As32())
		MOVBLZX(Mem{Base: lengths, Index: code, Scale: 1}, size.As32())
		ADDL(code.As32(), code.As32())
		VMOVDQU(Mem{Base: tokens, Index: code, Scale: 8}, token)
		VMOVDQU(token, Mem{Base: out})
		ADDQ(size, out)
	}
	ADDQ(Imm(group), read)
	JMP(LabelRef("loop"))

	Label("done")
	SUBQ(dst, out)
	Store(read, Return("read"))
	Store(out, Return("written"))
	RET()
}

func markHalves() {
	const group = 8
	TEXT("markHalves", NOSPLIT, "func(marks []byte, steps []uint64, codes []uint16, goal, first, second uint64)")
	steps, goal := base("steps"), Load(Param("goal"), GP64())
	marks, codes, count := base("marks"), base("codes"), length("codes")
	// A half has as many bytes as the whole has codes, and a sixteenth as many marks.
	groups, left := GP64(), GP64()
	MOVQ(count, groups)
	SHRQ(Imm(4), groups)
	MOVQ(groups, left)
	halves := []struct {
		marks, codes Mem
		state        reg.Register
		hits         reg.GPVirtual
	}{
		{Mem{Base: marks}, Mem{Base: codes}, Load(Param("first"), GP64()), GP64()},
		{Mem{Base: marks, Index: groups, Scale: 1}, Mem{Base: codes, Index: count, Scale: 1}, Load(Param("second"), GP64()), GP64()},
	}

	Label("loop")
	for _, h := range halves {
		XORL(h.hits.As32(), h.hits.As32())
	}
	for i := range group {
		for _, h := range halves {
			r := GP64()
			MOVWLZX(h.codes.Offset(2*i), r.As32())
			MOVQ(Mem{Base: steps, Index: r, Scale: 8}, r)
			SHRXQ(r, h.state, h.state)
			ORQ(r, h.state)
			ANDNQ(goal, h.state, r)
			NEGQ(r) // carries unless zero
			ADCL(h.hits.As32(), h.hits.As32())
		}
	}
	for _, h := range halves {
		MOVB(h.hits.As8(), h.marks)
	}
	INCQ(marks)
	ADDQ(Imm(2*group), codes)
	DECQ(left)
	JNE(LabelRef("loop"))
	RET()
}
