package pco

import "math/bits"

// cost is a size in fixed-point bits. Integers keep the encoder's choices the same on every processor.
type cost int64

const (
	costShift      = 16
	oneBit    cost = 1 << costShift

	logSteps = 8 // bits of mantissa that index mantissaLogs
)

// mantissaLogs holds log2(1 + i/2^logSteps), found a bit at a time by squaring.
var mantissaLogs = func() (table [1<<logSteps + 1]uint32) {
	for i := range 1 << logSteps {
		x := uint64(1<<logSteps+i) << (31 - logSteps)
		for range costShift {
			x = x * x >> 31
			carry := x >> 32
			table[i] = table[i]<<1 | uint32(carry)
			x >>= carry
		}
	}
	table[1<<logSteps] = uint32(oneBit)
	return table
}()

// log2 returns the logarithm of a positive count.
func log2(count uint32) cost {
	whole := uint(bits.Len32(count|1) - 1)
	mantissa := count << ((31 - whole) & 31) << 1
	step, between := mantissa>>(32-logSteps), mantissa>>(16-logSteps)&0xffff
	low, high := mantissaLogs[step], mantissaLogs[step+1]
	return cost(whole)<<costShift + cost(low+(high-low)*between>>16)
}
