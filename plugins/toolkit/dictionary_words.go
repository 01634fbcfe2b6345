package toolkit

import (
	"math/bits"

	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/support/pool"
)

// WordDictionary writes the code of each of some values of 1, 2, 4 or 8 bytes, compared by their
// bits, and returns the distinct ones in order of first appearance. It returns nil
// if there are more than maxLen.
func WordDictionary(codes []uint16, data []byte, width, maxLen int) []uint64 {
	maxLen = min(maxLen, MaxDictionaryLen)
	switch width {
	case 1:
		return words(codes, data, kernel.Cast[int8](data), maxLen)
	case 2:
		return words(codes, kernel.Cast[uint16](data), kernel.Cast[int16](data), maxLen)
	case 4:
		return words(codes, kernel.Cast[uint32](data), kernel.Cast[int32](data), maxLen)
	default:
		return words(codes, kernel.Cast[uint64](data), kernel.Cast[int64](data), maxLen)
	}
}

func words[T kernel.Unsigned, S kernel.Integer](codes []uint16, values []T, signed []S, maxLen int) []uint64 {
	// A table is sized once, for the worst case: at most a quarter full.
	tableBits := bits.Len(uint(maxLen)) + 2
	if lo, hi, some := kernel.MinMaxValid(signed, nil); some && uint64(T(hi-lo))>>tableBits == 0 {
		return nearWords(codes, values, T(lo), int(T(hi-lo))+1, maxLen)
	}
	return hashedWords(codes, values, tableBits, maxLen)
}

// nearWords needs no hash, since it has a slot for each of the n values from least on.
func nearWords[T kernel.Unsigned](codes []uint16, values []T, least T, n, maxLen int) []uint64 {
	memory := pool.Get(2 * n)
	defer pool.Put(memory)
	clear(memory)
	slots, distinct := kernel.Cast[uint16](memory), make([]uint64, min(maxLen, n))
	codes = codes[:len(values)]
	count := 0
	for i, v := range values {
		slot := &slots[v-least]
		if *slot == 0 {
			if count >= len(distinct) {
				return nil
			}
			distinct[count] = uint64(v)
			count++
			*slot = uint16(count)
		}
		codes[i] = *slot - 1
	}
	return distinct[:count]
}

func hashedWords[T kernel.Unsigned](codes []uint16, values []T, tableBits, maxLen int) []uint64 {
	memory := pool.Get(2 << tableBits)
	defer pool.Put(memory)
	clear(memory)
	slots, mask, shift := kernel.Cast[uint16](memory), uint64(1)<<tableBits-1, uint(64-tableBits)&63
	distinct := make([]uint64, 0, min(maxLen, 1024))
	codes = codes[:len(values)]
	for i, v := range values {
		word := uint64(v)
		// The golden ratio spreads neighbouring integers evenly; the seed spreads their high bits.
		const golden = 0x9e3779b97f4a7c15
		high, _ := bits.Mul64(word>>16*seeds.First, seeds.Second)
		slot := (word*golden + high) >> shift
		for slots[slot] != 0 && distinct[slots[slot]-1] != word {
			slot = (slot + 1) & mask
		}
		if slots[slot] == 0 {
			if len(distinct) >= maxLen {
				return nil
			}
			distinct = append(distinct, word)
			slots[slot] = uint16(len(distinct))
		}
		codes[i] = slots[slot] - 1
	}
	return distinct
}
