package main

import (
	"encoding/binary"
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type gp = reg.GPVirtual

var widths = []int{1, 2, 4, 8}

// routine starts a function.
func routine(name, signature, doc string) {
	TEXT(name, NOSPLIT, "func"+signature)
	Doc(name + " " + doc)
	Pragma("noescape")
	labels = 0
}

// finish returns from a function.
func finish(results ...gp) {
	for i, r := range results {
		Store(r, ReturnIndex(i))
	}
	VZEROUPPER()
	RET()
}

// arg loads a 64-bit argument.
func arg(name string) gp {
	r := GP64()
	Load(Param(name), r)
	return r
}

// flagArg loads a bool argument as 0 or 1.
func flagArg(name string) gp {
	r := GP64()
	Load(Param(name), r.As8())
	MOVBQZX(r.As8(), r)
	return r
}

// base loads the address of a slice argument.
func base(name string) gp {
	r := GP64()
	Load(Param(name).Base(), r)
	return r
}

// length loads the length of a slice argument.
func length(name string) gp {
	r := GP64()
	Load(Param(name).Len(), r)
	return r
}

// elements loads the number of whole elements in a byte slice argument.
func elements(name string, width int) gp {
	n := length(name)
	if width > 1 {
		SHRQ(U8(log2(width)), n)
	}
	return n
}

func log2(n int) int {
	if n == 1 {
		return 0
	}
	return 1 + log2(n/2)
}

func zero() gp {
	r := GP64()
	XORL(r.As32(), r.As32())
	return r
}

func number(n uint64) gp {
	r := GP64()
	MOVQ(U64(n), r)
	return r
}

func clone(src gp) gp {
	r := GP64()
	MOVQ(src, r)
	return r
}

// address computes where m is.
func address(m Mem) gp {
	r := GP64()
	LEAQ(m, r)
	return r
}

// at is the memory at a byte offset from p.
func at(p gp, offset int) Mem { return Mem{Base: p, Disp: offset} }

// element is element i of p. For widths that x86 cannot scale by, it emits a shift.
func element(p, i gp, width int) Mem {
	if width > 8 {
		i = clone(i)
		SHLQ(U8(log2(width)), i)
		width = 1
	}
	return Mem{Base: p, Index: i, Scale: uint8(width)}
}

// loadUnsigned loads an integer and extends it with zeros.
func loadUnsigned(m Mem, width int) gp {
	r := GP64()
	switch width {
	case 1:
		MOVBLZX(m, r.As32())
	case 2:
		MOVWLZX(m, r.As32())
	case 4:
		MOVL(m, r.As32())
	case 8:
		MOVQ(m, r)
	}
	return r
}

// move copies one element of up to 32 bytes.
func move(from, to Mem, width int) {
	switch width {
	case 1:
		MOVB(loadUnsigned(from, 1).As8L(), to)
	case 2:
		MOVW(loadUnsigned(from, 2).As16(), to)
	case 4:
		MOVL(loadUnsigned(from, 4).As32(), to)
	case 8:
		MOVQ(loadUnsigned(from, 8), to)
	case 16:
		xmm.store(xmm.load(from), to)
	case 32:
		avx2.store(avx2.load(from), to)
	}
}

var labels int

// label returns a name that is new in the current function.
func label(name string) LabelRef {
	labels++
	return LabelRef(fmt.Sprintf("%s_%d", name, labels))
}

func place(l LabelRef) { Label(string(l)) }

// cases emits body once for each value, and runs the one that r equals.
func cases(r gp, values []int, body func(value int)) {
	end := label("end")
	for _, value := range values[:len(values)-1] {
		next := label("other")
		CMPQ(r, U8(value))
		JNE(next)
		body(value)
		JMP(end)
		place(next)
	}
	body(values[len(values)-1])
	place(end)
}

// either emits body for both values of a bool argument.
func either(name string, body func(set bool)) {
	cases(flagArg(name), []int{0, 1}, func(set int) { body(set == 1) })
}

// loop runs body and adds step to i, for as long as i+step <= n.
func loop(i, n gp, step int, body func()) {
	top, test := label("loop"), label("test")
	last := address(at(n, -step))
	JMP(test)
	Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []Op{U8(32)}})
	place(top)
	body()
	ADDQ(U32(step), i)
	place(test)
	CMPQ(i, last)
	JLE(top)
}

var tables = map[string]Mem{}

// table returns read-only data of n integers, emitted once for each name.
func table(name string, n, width int, value func(i int) int) Mem {
	if m, ok := tables[name]; ok {
		return m
	}
	var data []byte
	for i := range n {
		data = append(data, binary.LittleEndian.AppendUint64(nil, uint64(value(i)))[:width]...)
	}
	tables[name] = GLOBL(name, RODATA|NOPTR)
	for i := 0; i < len(data); i += 8 {
		DATA(i, U64(binary.LittleEndian.Uint64(data[i:])))
	}
	return tables[name]
}
