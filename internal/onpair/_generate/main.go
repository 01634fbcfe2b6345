// Command _generate writes the amd64 kernels of package onpair. Their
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
