package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type (
	vec         = reg.VecVirtual
	instruction = func(...Op)
)

// isa emits instructions on vectors of one size. Each method returns a new register.
type isa struct {
	name string
	size int
}

var (
	xmm    = isa{"", 16}
	avx2   = isa{"AVX2", 32}
	avx512 = isa{"AVX512", 64}
)

// byWidth picks the instruction for elements of 1, 2, 4 or 8 bytes.
func byWidth(width int, choices ...instruction) instruction { return choices[log2(width)] }

func vpadd(width int) instruction   { return byWidth(width, VPADDB, VPADDW, VPADDD, VPADDQ) }
func vpsub(width int) instruction   { return byWidth(width, VPSUBB, VPSUBW, VPSUBD, VPSUBQ) }
func vpcmpeq(width int) instruction { return byWidth(width, VPCMPEQB, VPCMPEQW, VPCMPEQD, VPCMPEQQ) }
func vpcmpgt(width int) instruction { return byWidth(width, VPCMPGTB, VPCMPGTW, VPCMPGTD, VPCMPGTQ) }
func vpcmpu(width int) instruction  { return byWidth(width, VPCMPUB, VPCMPUW, VPCMPUD, VPCMPUQ) }

// There are no shifts of bytes. Callers shift words and mask what crosses over.
func vpsll(width int) instruction { return byWidth(width, VPSLLW, VPSLLW, VPSLLD, VPSLLQ) }
func vpsrl(width int) instruction { return byWidth(width, VPSRLW, VPSRLW, VPSRLD, VPSRLQ) }

func byFloat(width int, single, double instruction) instruction {
	return byWidth(width/4, single, double)
}

// Predicates of the compare instructions.
const (
	lessOrEqual = U8(2)
	greater     = U8(6)

	floatOrdered        = U8(0x07)
	floatLessOrEqual    = U8(0x12)
	floatGreaterOrEqual = U8(0x1d)
)

// Selectors of the shuffle instructions.
const (
	swapMiddle = U8(0b11_01_10_00) // VPERMQ: undoes the interleaving of in-lane packs
	evenDwords = U8(0b10_00_10_00) // VSHUFPS
	oddDwords  = U8(0b11_01_11_01) // VSHUFPS
	lowHalves  = U8(0x20)          // VPERM2I128
	highHalves = U8(0x31)          // VPERM2I128
)

func (v isa) new() vec {
	switch v {
	case xmm:
		return XMM()
	case avx2:
		return YMM()
	}
	return ZMM()
}

func (v isa) do(op instruction, inputs ...Op) vec {
	out := v.new()
	op(append(inputs, out)...)
	return out
}

func (v isa) load(from Op) vec {
	out := v.new()
	v.store(from, out)
	return out
}

func (v isa) store(from, to Op) {
	if v == avx512 {
		VMOVDQU64(from, to)
	} else {
		VMOVDQU(from, to)
	}
}

// variadic lets an instruction that always has three operands be passed to do.
func variadic(op func(a, b, out Op)) instruction {
	return func(ops ...Op) { op(ops[0], ops[1], ops[2]) }
}

var vpand, vpor, vpxor = variadic(VPAND), variadic(VPOR), variadic(VPXOR)

func (v isa) and(a Op, b vec) vec    { return v.do(vpand, a, b) }
func (v isa) or(a Op, b vec) vec     { return v.do(vpor, a, b) }
func (v isa) xor(a Op, b vec) vec    { return v.do(vpxor, a, b) }
func (v isa) andNot(a Op, b vec) vec { return v.do(variadic(VPANDN), a, b) }

func (v isa) zero() vec {
	out := v.new()
	VPXOR(out, out, out)
	return out
}

// broadcast repeats an element that is in memory or at the bottom of a register.
func (v isa) broadcast(from Op, width int) vec {
	switch width {
	case 16:
		out := v.new()
		VBROADCASTI128(from, out)
		return out
	case 32:
		return v.load(from)
	}
	return v.do(byWidth(width, VPBROADCASTB, VPBROADCASTW, VPBROADCASTD, VPBROADCASTQ), from)
}

// splat repeats the low bytes of r.
func (v isa) splat(r gp, width int) vec { return v.broadcast(toVector(r), width) }

func (v isa) constant(n uint64, width int) vec { return v.splat(number(n), width) }

func (v isa) signBits(width int) vec { return v.constant(1<<(8*width-1), width) }

// loadExtended fills a vector with integers that are narrower in memory.
func (v isa) loadExtended(m Mem, from, to int, signed bool) vec {
	if from == to {
		return v.load(m)
	}
	ops := map[[2]int][2]instruction{
		{1, 2}: {VPMOVZXBW, VPMOVSXBW}, {1, 4}: {VPMOVZXBD, VPMOVSXBD}, {1, 8}: {VPMOVZXBQ, VPMOVSXBQ},
		{2, 4}: {VPMOVZXWD, VPMOVSXWD}, {2, 8}: {VPMOVZXWQ, VPMOVSXWQ}, {4, 8}: {VPMOVZXDQ, VPMOVSXDQ},
	}[[2]int{from, to}]
	if signed {
		return v.do(ops[1], m)
	}
	return v.do(ops[0], m)
}

// blendBy takes the elements of set where the mask register has a bit. It reuses unset.
func (v isa) blendBy(mask Op, set, unset vec, width int) vec {
	byWidth(width, VPBLENDMB, VPBLENDMW, VPBLENDMD, VPBLENDMQ)(set, unset, mask, unset)
	return unset
}

func toVector(r gp) vec {
	x := XMM()
	VMOVQ(r, x)
	return x
}

// The helpers below work on 32-byte vectors.

func halves(selector U8, a, b vec) vec {
	out := YMM()
	VPERM2I128(selector, b, a, out)
	return out
}

// blend takes the bytes of set where mask has them, and those of unset elsewhere.
func blend(mask, set, unset vec) vec {
	out := YMM()
	VPBLENDVB(mask, set, unset, out)
	return out
}

func shiftBytesLeft(x vec, n int) vec {
	out := YMM()
	VPSLLDQ(U8(n), x, out)
	return out
}

// highBits collects the highest bit of each byte.
func highBits(x vec) gp {
	r := GP64()
	VPMOVMSKB(x, r.As32())
	return r
}

// fold reduces the elements of x to one. combine(other, acc) updates acc in place.
// Bytes of the result beyond width are garbage.
func fold(x vec, width int, combine func(other, acc vec)) gp {
	combine(halves(1, x, x), x)
	for shift := 8; shift >= width; shift /= 2 {
		upper := YMM()
		VPSRLDQ(U8(shift), x, upper)
		combine(upper, x)
	}
	r := GP64()
	VMOVQ(x.AsX(), r)
	return r
}

// accumulate adapts an instruction for fold.
func accumulate(op instruction) func(other, acc vec) {
	return func(other, acc vec) { op(other, acc, acc) }
}

// loadHalves loads 16 bytes from each of two places.
func loadHalves(low, high Mem) vec {
	out := YMM()
	VBROADCASTI128(low, out)
	VINSERTI128(U8(1), high, out, out)
	return out
}
