// Command pco writes the assembly of package pco. Each kernel has a twin there that says what it computes.
// Counts are positive multiples of the step of the kernel's loop.
package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// offsetBitsAt is the distance in a batch from its latents to their widths.
const offsetBitsAt = 256 * 8

func main() {
	ConstraintExpr("!purego")
	readBins()
	readShortOffsets()
	readOffsets()
	runningSum()
	multiplyAdd()
	multiplyFloats(32, 24, uint64(math.Float32bits(1<<24)))
	multiplyFloats(64, 53, math.Float64bits(1<<53))
	for _, width := range []int{8, 16, 32, 64} {
		store(width)
	}
	Generate()
}

func kernel(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func arg(name string) Register { return Load(Param(name), GP64()) }

// loop runs body for i from 0 to the argument n.
func loop(step int, body func(i Register)) {
	i, n := GP64(), arg("n")
	XORQ(i, i)
	Label("loop")
	body(i)
	ADDQ(U8(step), i)
	CMPQ(i, n)
	JB(LabelRef("loop"))
}

func word(base, i Register) Mem { return Mem{Base: base, Index: i, Scale: 8} }

func broadcast(r Register) VecVirtual {
	z := ZMM()
	VPBROADCASTQ(r, z)
	return z
}

func constant(x uint64) GPVirtual {
	r := GP64()
	MOVQ(U64(x), r)
	return r
}

func splat(x uint64) VecVirtual { return broadcast(constant(x)) }

func readBins() {
	kernel("readBinsBMI2", "func(batch *uint64, n int, nodes *uint32, lowers *uint64, states *[4]uint32, src *byte, pos uint) uint")
	var states [4]GPVirtual
	saved := arg("states")
	for lane := range states {
		states[lane] = GP64()
		MOVL(Mem{Base: saved, Disp: 4 * lane}, states[lane].As32())
	}
	nodes, lowers, src, pos := arg("nodes"), arg("lowers"), arg("src"), arg("pos")
	// Storing the node's second byte straight from AH rules out the newer registers in that address.
	batch, i, node := Load(Param("batch"), RDI), RSI, RAX
	n, _ := Param("n").Resolve()
	bits, used, tmp := GP64(), GP64(), GP64()
	XORQ(i, i)

	Label("loop")
	MOVQ(pos, tmp)
	SHRQ(U8(3), tmp)
	MOVQ(pos, used)
	ANDL(U8(7), used.As32())
	SHRXQ(used, Mem{Base: src, Index: tmp, Scale: 1}, bits)
	for lane, state := range states {
		MOVL(Mem{Base: nodes, Index: state, Scale: 4}, node.As32())
		MOVQ(word(lowers, state), tmp)
		MOVQ(tmp, word(batch, i).Offset(8*lane))
		// BZHI and SHRX take their count from the node's low byte.
		BZHIL(node.As32(), bits.As32(), state.As32())
		if lane < len(states)-1 {
			SHRXQ(node, bits, bits)
		}
		if lane == 0 {
			MOVL(node.As32(), used.As32())
		} else {
			ADDL(node.As32(), used.As32())
		}
		MOVB(AH, Mem{Base: batch, Index: i, Scale: 1, Disp: offsetBitsAt + lane})
		SHRL(U8(16), node.As32())
		ADDL(node.As32(), state.As32())
	}
	MOVBLZX(used.As8(), tmp.As32())
	ADDQ(tmp, pos)
	ADDQ(U8(4), i)
	CMPQ(i, n.Addr)
	JB(LabelRef("loop"))

	saved = arg("states")
	for lane, state := range states {
		MOVL(state.As32(), Mem{Base: saved, Disp: 4 * lane})
	}
	Store(pos, ReturnIndex(0))
	RET()
}

// readShortOffsets handles widths of up to 56 bits.
func readShortOffsets() {
	kernel("readShortOffsetsBMI2", "func(dst *uint64, batch *uint64, n int, src *byte, pos uint) uint")
	dst, batch, src, pos := arg("dst"), arg("batch"), arg("src"), arg("pos")
	loop(1, func(i Register) {
		at, x, width := GP64(), GP64(), GP64()
		MOVQ(pos, at)
		SHRQ(U8(3), at)
		MOVQ(pos, x)
		ANDL(U8(7), x.As32())
		SHRXQ(x, Mem{Base: src, Index: at, Scale: 1}, x)
		MOVBLZX(Mem{Base: batch, Index: i, Scale: 1, Disp: offsetBitsAt}, width.As32())
		BZHIQ(width, x, x)
		ADDQ(word(batch, i), x)
		MOVQ(x, word(dst, i))
		ADDQ(width, pos)
	})
	Store(pos, ReturnIndex(0))
	RET()
}

func readOffsets() {
	earlier := GLOBL("earlierBytes", RODATA|NOPTR)
	for lane := range 8 {
		DATA(8*lane, U64(1<<(8*lane)-1))
	}
	kernel("readOffsetsAVX512", "func(dst *uint64, batch *uint64, n int, src *byte, pos uint) uint")
	dst, batch, src, pos := arg("dst"), arg("batch"), arg("src"), arg("pos")
	zero, ones, before := splat(0), splat(math.MaxUint64), ZMM()
	VMOVDQU64(earlier, before)
	evenBytes, addWords := constant(0x00ff00ff00ff00ff), constant(0x0001000100010001)
	loop(8, func(i Register) {
		widths := Mem{Base: batch, Index: i, Scale: 1, Disp: offsetBitsAt}
		at, shift := GP64(), GP64()
		MOVQ(pos, at)
		SHRQ(U8(3), at)
		MOVQ(pos, shift)
		ANDL(U8(7), shift.As32())

		// Each lane's field starts after the widths of the lanes before it.
		starts, index, low, high, excess := ZMM(), ZMM(), ZMM(), ZMM(), ZMM()
		VPANDQ_BCST(widths, before, starts)
		VPSADBW(zero, starts, starts)
		VPADDQ(broadcast(shift), starts, starts)
		VPSRLQ(U8(6), starts, index)
		VPERMQ(Mem{Base: src, Index: at, Scale: 1}, index, low)
		VPERMQ(Mem{Base: src, Index: at, Scale: 1, Disp: 8}, index, high)
		VPSHRDVQ(starts, high, low)
		VPMOVZXBQ(widths, excess)
		VPSLLVQ(excess, ones, excess)
		VPANDNQ(low, excess, low)
		VPADDQ(word(batch, i), low, low)
		VMOVDQU64(low, word(dst, i))

		// The total is summed apart from the vector, which the next load would otherwise wait for.
		total, odd := GP64(), GP64()
		MOVQ(widths, total)
		MOVQ(total, odd)
		SHRQ(U8(8), odd)
		ADDQ(odd, total)
		ANDQ(evenBytes, total)
		IMULQ(addWords, total)
		SHRQ(U8(48), total)
		ADDQ(total, pos)
	})
	VZEROUPPER()
	Store(pos, ReturnIndex(0))
	RET()
}

func runningSum() {
	kernel("runningSumAVX512", "func(latents *uint64, n int, sum uint64) uint64")
	latents, sum := arg("latents"), broadcast(arg("sum"))
	zero, lastLane := splat(0), splat(7)
	loop(8, func(i Register) {
		x, through, tmp := ZMM(), ZMM(), ZMM()
		VMOVDQU64(word(latents, i), x)
		VMOVDQA64(x, through)
		for _, distance := range []int{1, 2, 4} {
			VALIGNQ(U8(8-distance), zero, through, tmp)
			VPADDQ(tmp, through, through)
		}
		VPSUBQ(x, through, x)
		VPADDQ(sum, x, x)
		VMOVDQU64(x, word(latents, i))
		VPERMQ(through, lastLane, tmp)
		VPADDQ(tmp, sum, sum)
	})
	total := GP64()
	VMOVQ(sum.AsX(), total)
	VZEROUPPER()
	Store(total, ReturnIndex(0))
	RET()
}

func multiplyAdd() {
	kernel("multiplyAddAVX512", "func(primary *uint64, secondary *uint64, n int, base uint64)")
	primary, secondary, base := arg("primary"), arg("secondary"), broadcast(arg("base"))
	loop(8, func(i Register) {
		x := ZMM()
		VMOVDQU64(word(primary, i), x)
		VPMULLQ(base, x, x)
		VPADDQ(word(secondary, i), x, x)
		VMOVDQU64(x, word(primary, i))
	})
	VZEROUPPER()
	RET()
}

// multiplyFloats works on the low half of each lane for 32-bit floats. exactBits is 2^precision as such a float.
func multiplyFloats(width, precision int, exactBits uint64) {
	kernel(fmt.Sprintf("multiplyFloats%dAVX512", width), "func(primary *uint64, secondary *uint64, n int, base uint64)")
	convert, multiply := VCVTQQ2PD, VMULPD
	if width == 32 {
		convert, multiply = VCVTDQ2PS, VMULPS
	}
	primary, secondary, base := arg("primary"), arg("secondary"), broadcast(arg("base"))
	sign, magnitude := splat(1<<(width-1)), splat(1<<(width-1)-1)
	exact, beyondExact := splat(1<<precision), splat(exactBits-1<<precision)
	loop(8, func(i Register) {
		count, x, negative, inexact := ZMM(), ZMM(), K(), K()
		VMOVDQU64(word(primary, i), count)
		VPTESTNMQ(sign, count, negative)
		VPXORQ(magnitude, count, negative, count)
		VPANDQ(magnitude, count, count)
		convert(count, x)
		VPCMPUQ(U8(5), exact, count, inexact) // not less than
		VPADDQ(beyondExact, count, inexact, x)
		VPORQ(sign, x, negative, x)
		multiply(base, x, x)
		// Ordering the product flips its sign bit, and centring the secondary flips it back.
		VPTESTMQ(sign, x, negative)
		VPXORQ(magnitude, x, negative, x)
		VPADDQ(word(secondary, i), x, x)
		VMOVDQU64(x, word(primary, i))
	})
	VZEROUPPER()
	RET()
}

func store(width int) {
	kernel(fmt.Sprintf("store%dAVX512", width), "func(dst *byte, latents *uint64, n int, high uint64, low uint64)")
	narrow := map[int]func(...Op){8: VPMOVQB, 16: VPMOVQW, 32: VPMOVQD, 64: VMOVDQU64}[width]
	dst, latents := arg("dst"), arg("latents")
	high, low, top := broadcast(arg("high")), broadcast(arg("low")), splat(1<<(width-1))
	loop(8, func(i Register) {
		x, flip, isHigh := ZMM(), ZMM(), K()
		VMOVDQU64(word(latents, i), x)
		VPTESTMQ(top, x, isHigh)
		VPBLENDMQ(high, low, isHigh, flip)
		VPXORQ(flip, x, x)
		narrow(x, Mem{Base: dst, Index: i, Scale: uint8(width / 8)})
	})
	VZEROUPPER()
	RET()
}
