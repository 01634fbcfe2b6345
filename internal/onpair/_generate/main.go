// Command _generate writes the amd64 kernels of package onpair. Their
// declarations, which name types that avo cannot see, are in kernels_amd64.go.
package main

import (
	"fmt"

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
	scanCodes()
	Generate()
}

func base(param string) reg.Register   { return Load(Param(param).Base(), GP64()) }
func length(param string) reg.Register { return Load(Param(param).Len(), GP64()) }

func decodeGroups() {
	const group, tokenLen = 8, 16
	TEXT("decodeGroups", NOSPLIT, "func(dst []byte, codes []uint16, bytes []byte, offsets []uint32) (read, written int)")
	dst, codes, bytes, offsets := base("dst"), base("codes"), base("bytes"), base("offsets")

	lastOut, lastRead, maxCode := length("dst"), length("codes"), length("offsets")
	LEAQ(Mem{Base: dst, Index: lastOut, Scale: 1, Disp: -group * tokenLen}, lastOut)
	SUBQ(Imm(group), lastRead)
	SUBQ(Imm(2), maxCode)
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
	for i := range group {
		code, start, end, token := GP64(), GP64(), GP64(), XMM()
		MOVWLZX(Mem{Base: codes, Index: read, Scale: 2, Disp: 2 * i}, code.As32())
		MOVL(Mem{Base: offsets, Index: code, Scale: 4}, start.As32())
		MOVL(Mem{Base: offsets, Index: code, Scale: 4, Disp: 4}, end.As32())
		VMOVDQU(Mem{Base: bytes, Index: start, Scale: 1}, token)
		VMOVDQU(token, Mem{Base: out})
		SUBQ(start, end)
		ADDQ(end, out)
	}
	ADDQ(Imm(group), read)
	JMP(LabelRef("loop"))

	Label("done")
	SUBQ(dst, out)
	Store(read, Return("read"))
	Store(out, Return("written"))
	RET()
}

func scanCodes() {
	const group = 8
	TEXT("scanCodes", NOSPLIT, "func(steps []uint64, codes []uint16, goal uint64) int")
	steps, tokens, codes, count := base("steps"), length("steps"), base("codes"), length("codes")
	goal, state, index, lastGroup := Load(Param("goal"), GP64()), GP64(), GP64(), GP64()
	MOVQ(I32(-1), state)
	XORQ(index, index)
	LEAQ(Mem{Base: count, Disp: -group}, lastGroup)
	stopAt := func(i int) string { return fmt.Sprint("stop", i) }
	step := func(i int) {
		r := GP64()
		MOVWLZX(Mem{Base: codes, Index: index, Scale: 2, Disp: 2 * i}, r.As32())
		CMPQ(r, tokens)
		JCC(LabelRef(stopAt(i)))
		MOVQ(Mem{Base: steps, Index: r, Scale: 8}, r)
		SHRXQ(r, state, state)
		ORQ(r, state)
		ANDNQ(goal, state, r)
		JNE(LabelRef(stopAt(i)))
	}

	Label("groups")
	CMPQ(index, lastGroup)
	JGT(LabelRef("tail"))
	for i := range group {
		step(i)
	}
	ADDQ(Imm(group), index)
	JMP(LabelRef("groups"))

	Label("tail")
	CMPQ(index, count)
	JGE(LabelRef(stopAt(0)))
	step(0)
	INCQ(index)
	JMP(LabelRef("tail"))

	for i := group - 1; i > 0; i-- {
		Label(stopAt(i))
		INCQ(index)
	}
	Label(stopAt(0))
	Store(index, ReturnIndex(0))
	RET()
}
