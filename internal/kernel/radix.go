package kernel

import (
	"cmp"
	"math/bits"
	"slices"
)

// Keyed is a row, and the word that it is sorted by.
type Keyed struct {
	Word uint64
	Row  uint32
}

// SortByWord is a stable radix sort that passes over the bytes in which all the words agree.
func SortByWord(entries, spare []Keyed) {
	const few = 32
	if len(entries) <= few {
		slices.SortStableFunc(entries, func(a, b Keyed) int { return cmp.Compare(a.Word, b.Word) })
		return
	}
	var varying uint64
	sorted := true
	for i := 1; i < len(entries); i++ {
		varying |= entries[i].Word ^ entries[0].Word
		sorted = sorted && entries[i-1].Word <= entries[i].Word
	}
	if sorted {
		return
	}
	from, to := entries, spare[:len(entries)]
	for varying != 0 {
		shift := bits.TrailingZeros64(varying)
		varying &^= 0xff << shift
		var starts [256]int
		for _, e := range from {
			starts[byte(e.Word>>shift)]++
		}
		next := 0
		for digit, count := range starts {
			starts[digit], next = next, next+count
		}
		for _, e := range from {
			digit := byte(e.Word >> shift)
			to[starts[digit]] = e
			starts[digit]++
		}
		from, to = to, from
	}
	if &from[0] != &entries[0] {
		copy(entries, from)
	}
}
