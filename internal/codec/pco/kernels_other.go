//go:build !amd64 || purego

package pco

func readBins(b *batch, n int, t *ansTable, states *[lanes]uint32, src []byte, pos uint) uint {
	return readBinsGo(b, 0, n, t, states, src, pos)
}

func readOffsets(dst *[batchSize]uint64, bins *batch, n int, _ uint8, src []byte, pos uint) uint {
	return readOffsetsGo(dst, bins, 0, n, src, pos)
}

func runningSum(latents []uint64, sum uint64) uint64 { return runningSumGo(latents, sum) }

func multiplyAdd(primary, secondary []uint64, base uint64) { multiplyAddGo(primary, secondary, base) }

func multiplyFloats(primary, secondary []uint64, t Type, base float64) {
	multiplyFloatsGo(primary, secondary, t, base)
}

func storeNumbers(dst []byte, latents []uint64, t Type) { storeNumbersGo(dst, latents, t) }
