//go:build !purego

package pco

import "github.com/vortex/vortex/internal/kernel/tier"

//go:generate go run -C ../../kernel/_generate ./pco -out ../../codec/pco/asm_amd64.s -stubs ../../codec/pco/asm_amd64.go -pkg pco

// vectored returns how many of n latents the AVX-512 kernels take.
func vectored(n int) int {
	if tier.Current < tier.AVX512 {
		return 0
	}
	return n &^ 7
}

func readBins(b *batch, n int, t *ansTable, states *[lanes]uint32, src []byte, pos uint) uint {
	done := 0
	if tier.Current >= tier.AVX2 && n >= lanes {
		done = n &^ (lanes - 1)
		pos = readBinsBMI2(&b.latents[0], done, (*uint32)(&t.nodes[0]), &t.lowers[0], states, &src[0], pos)
	}
	return readBinsGo(b, done, n, t, states, src, pos)
}

func readOffsets(dst *[batchSize]uint64, bins *batch, n int, widest uint8, src []byte, pos uint) uint {
	if tier.Current == tier.AVX2 && widest <= maxWordBits {
		return readShortOffsetsBMI2(&dst[0], &bins.latents[0], n, &src[0], pos)
	}
	done := vectored(n)
	if done > 0 {
		pos = readOffsetsAVX512(&dst[0], &bins.latents[0], done, &src[0], pos)
	}
	return readOffsetsGo(dst, bins, done, n, src, pos)
}

func runningSum(latents []uint64, sum uint64) uint64 {
	done := vectored(len(latents))
	if done > 0 {
		sum = runningSumAVX512(&latents[0], done, sum)
	}
	return runningSumGo(latents[done:], sum)
}

func multiplyAdd(primary, secondary []uint64, base uint64) {
	done := vectored(len(primary))
	if done > 0 {
		multiplyAddAVX512(&primary[0], &secondary[:done][0], done, base)
	}
	multiplyAddGo(primary[done:], secondary[done:], base)
}

func multiplyFloats(primary, secondary []uint64, t Type, base float64) {
	done := vectored(len(primary))
	switch {
	case done > 0 && t == Float64:
		multiplyFloats64AVX512(&primary[0], &secondary[:done][0], done, t.floatBits(base))
	case done > 0 && t == Float32:
		multiplyFloats32AVX512(&primary[0], &secondary[:done][0], done, t.floatBits(base))
	default:
		done = 0
	}
	multiplyFloatsGo(primary[done:], secondary[done:], t, base)
}

func storeNumbers(dst []byte, latents []uint64, t Type) {
	done, size := vectored(len(latents)), t.Size()
	if done > 0 {
		// What to XOR a latent with when its top bit is set, and when it is clear.
		high, low := t.signFlip(), t.signFlip()
		if t.isFloat() {
			high, low = t.width().mid(), t.width().mask()
		}
		out := &dst[:done*size][0]
		switch size {
		case 1:
			store8AVX512(out, &latents[0], done, high, low)
		case 2:
			store16AVX512(out, &latents[0], done, high, low)
		case 4:
			store32AVX512(out, &latents[0], done, high, low)
		default:
			store64AVX512(out, &latents[0], done, high, low)
		}
	}
	if done < len(latents) {
		storeNumbersGo(dst[done*size:], latents[done:], t)
	}
}
