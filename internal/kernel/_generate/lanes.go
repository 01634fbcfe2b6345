package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// A row of a FastLanes block is four vectors. Shifts are by a register, so one loop for
// each width serves every number of bits.
const (
	rowBytes   = 128
	rowVectors = rowBytes / 32
)

// rowOffset returns where a row starts in an unpacked block, in bytes.
func rowOffset(row, width int) int {
	return ([]int{0, 4, 2, 6, 1, 5, 3, 7}[row/8]*16 + row%8*128) * width
}

// lowBits returns a vector with the n low bits of each element set.
func lowBits(v isa, n gp, width int) vec {
	mask := number(1<<64 - 1)
	BZHIQ(n, mask, mask)
	return v.splat(mask, width)
}

// eachBlock runs body for the argument blocks, and moves on the two pointers.
func eachBlock(values, packed, bits gp, width int, body func()) {
	loop(zero(), arg("blocks"), 1, func() {
		body()
		ADDQ(U32(1024*width), values)
		ADDQ(rowsToBytes(bits), packed)
	})
}

func rowsToBytes(rows gp) gp {
	n := clone(rows)
	SHLQ(U8(log2(rowBytes)), n)
	return n
}

// bitsLeft returns how much of a word lies at and above shift.
func bitsLeft(shift gp, width int) gp {
	left := number(uint64(8 * width))
	SUBQ(shift, left)
	return left
}

// rowsInPlaceOrder lists the rows as they lie in an unpacked block. Writing them in that
// order suits the prefetcher.
func rowsInPlaceOrder(width int) gp {
	return address(table(fmt.Sprintf("rowAt%d", width), 8*width, 1, func(place int) (row int) {
		for rowOffset(row, width) != place*rowBytes {
			row++
		}
		return row
	}))
}

// prefetchShare asks for as many later bytes as one unpacked row takes when packed, and moves on the pointer.
// The rows of a block are read out of order, which the processor's own prefetcher does not follow.
func prefetchShare(ahead, bits gp, width int) {
	const distance = 6 << 10
	PREFETCHT0(at(ahead, distance))
	PREFETCHT0(at(ahead, distance+64))
	for left := rowBytes / (8 * width); left > 0; left -= 8 {
		LEAQ(element(ahead, bits, min(left, 8)), ahead)
	}
}

// unpackFunnel needs no branch: a funnel shift joins the words that hold the first and the
// last bit of a value, and takes its count modulo their size. If they are the same word,
// the mask removes what wrapped around.
func unpackFunnel() {
	routine("unpackAVX512", "(dst, packed []byte, blocks, width, bits int, addend uint64)",
		"needs at least one bit, and a width of at least 2.")
	const unroll = 4
	v, dst, packed, bits := avx512, base("dst"), base("packed"), arg("bits")
	cases(arg("width"), widths[1:], func(w int) {
		size, rows := 8*w, rowsInPlaceOrder(w)
		addend, mask := v.splat(arg("addend"), w), lowBits(v, bits, w)
		eachBlock(dst, packed, bits, w, func() {
			j, out, ahead := zero(), clone(dst), clone(packed)
			loop(j, number(uint64(size)), unroll, func() {
				for r := range unroll {
					prefetchShare(ahead, bits, w)
					firstBit := loadUnsigned(element(rows, j, 1).Offset(r), 1)
					IMULQ(bits, firstBit)
					var shift vec
					if w == 8 {
						shift = v.do(VPBROADCASTQ, firstBit)
					} else {
						shift = v.do(byWidth(w/2, VPBROADCASTW, VPBROADCASTD), firstBit.As32())
					}
					lastBit := address(element(firstBit, bits, 1).Offset(-1))
					ANDQ(I8(-size), firstBit)
					ANDQ(I8(-size), lastBit)
					for k := 0; k < rowBytes; k += v.size {
						x := v.load(element(packed, firstBit, rowBytes/size).Offset(k))
						byWidth(w/2, VPSHRDVW, VPSHRDVD, VPSHRDVQ)(shift, v.load(element(packed, lastBit, rowBytes/size).Offset(k)), x)
						v.store(v.do(vpadd(w), addend, v.do(VPANDQ, mask, x)), at(out, r*rowBytes+k))
					}
				}
				ADDQ(U32(unroll*rowBytes), out)
			})
		})
	})
	finish()
}

func unpack() {
	routine("unpackAVX2", "(dst, packed []byte, blocks, width, bits int, addend uint64)", "needs at least one bit.")
	v, dst, packed, bits := avx2, base("dst"), base("packed"), arg("bits")
	cases(arg("width"), widths, func(w int) {
		size, addend, mask := 8*w, v.splat(arg("addend"), w), lowBits(v, bits, w)
		rows := rowsInPlaceOrder(w)
		eachBlock(dst, packed, bits, w, func() {
			j, out, ahead := zero(), clone(dst), clone(packed)
			loop(j, number(uint64(size)), 1, func() {
				prefetchShare(ahead, bits, w)
				shift := loadUnsigned(element(rows, j, 1), 1)
				IMULQ(bits, shift)
				in := clone(shift)
				ANDQ(I8(-size), in)
				SHLQ(U8(log2(rowBytes/size)), in)
				ADDQ(packed, in)
				ANDQ(U8(size-1), shift)
				down, left := toVector(shift), bitsLeft(shift, w)
				emit := func(complete func(low vec, k int) vec) {
					for k := range rowVectors {
						x := complete(v.do(vpsrl(w), down, v.load(at(in, 32*k))), k)
						v.store(v.do(vpadd(w), addend, v.and(mask, x)), at(out, 32*k))
					}
				}
				straddles, next := label("straddles"), label("next")
				CMPQ(bits, left)
				JA(straddles)
				emit(func(low vec, _ int) vec { return low })
				JMP(next)

				place(straddles)
				up := toVector(left)
				var inLow vec
				if w == 1 {
					inLow = lowBits(v, left, w)
				}
				emit(func(low vec, k int) vec {
					high := v.do(vpsll(w), up, v.load(at(in, rowBytes+32*k)))
					if w == 1 {
						low, high = v.and(inLow, low), v.andNot(high, inLow)
					}
					return v.or(low, high)
				})
				place(next)
				ADDQ(U32(rowBytes), out)
			})
		})
	})
	finish()
}

func pack() {
	routine("packAVX2", "(dst, src []byte, blocks, width, bits int, addend uint64)",
		"adds addend to each value before packing it. It needs at least one bit.")
	v, dst, src, bits := avx2, base("dst"), base("src"), arg("bits")
	cases(arg("width"), widths, func(w int) {
		size, addend, mask := 8*w, v.splat(arg("addend"), w), lowBits(v, bits, w)
		offsets := address(table(fmt.Sprintf("rowOffset%d", w), size, 2, func(row int) int { return rowOffset(row, w) }))
		eachBlock(src, dst, bits, w, func() {
			row, shift, out := zero(), zero(), clone(dst)
			var words, values [rowVectors]vec
			for k := range words {
				words[k] = v.zero()
			}
			loop(row, number(uint64(size)), 1, func() {
				in := loadUnsigned(element(offsets, row, 2), 2)
				ADDQ(src, in)
				PREFETCHT0(at(in, 1024*w))
				PREFETCHT0(at(in, 1024*w+64))
				up, left := toVector(shift), bitsLeft(shift, w)
				var inLow vec
				if w == 1 {
					inLow = lowBits(v, left, w)
				}
				for k := range words {
					values[k] = v.and(mask, v.do(vpadd(w), at(in, 32*k), addend))
					low := values[k]
					if w == 1 {
						low, values[k] = v.and(inLow, low), v.andNot(low, inLow)
					}
					VPOR(v.do(vpsll(w), up, low), words[k], words[k])
				}
				next := label("next")
				ADDQ(bits, shift)
				CMPQ(shift, U8(size))
				JB(next)

				// The words are full. What did not fit starts the next ones.
				down := toVector(left)
				for k := range words {
					v.store(words[k], at(out, 32*k))
					vpsrl(w)(down, values[k], words[k])
				}
				ADDQ(U32(rowBytes), out)
				SUBQ(U8(size), shift)
				place(next)
			})
		})
	})
	finish()
}
