package dict

import (
	"math"
	"math/bits"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/toolkit"
)

func planNumbers(x *array.Exec, codes []uint16, a array.Fixed, insist bool) *plan {
	dt, n := a.DType(), a.Len()
	valueBits, maxLen := 8*dt.Width(), toolkit.MaxDictionaryLen-1
	if dt.IsInteger() {
		lo, hi, _ := array.Extremes(a.Data(), dt.Width(), dt.PType().IsSigned(), array.Validity{})
		valueBits = bits.Len64(hi[0] - lo[0])
	}
	if !insist {
		maxLen = min(maxLen, n/2, mostWorthwhile(n, valueBits))
		if maxLen < 2 || looksDistinct(a, maxLen) {
			return nil
		}
	}
	distinct := toolkit.WordDictionary(codes, a.Data(), dt.Width(), maxLen)
	if distinct == nil {
		return nil
	}
	count := len(distinct)
	if !a.Validity().AllValid() {
		count++
		for row := range a.Validity().Nulls() {
			codes[row] = uint16(len(distinct))
		}
	}
	entries := byFrequency(codes, count)
	size, skewed := codeBytes(n, count), false
	if patched := skewedBytes(entries, n); patched < size-size/16 {
		size, skewed = patched, true
	}
	return &plan{codes: codes, size: overhead + size + count*((valueBits+7)/8), values: func() (array.Array, error) {
		if !skewed {
			sortByValue(entries, distinct, a.DType())
		}
		return renumber(x, entries, distinct, codes, a.DType())
	}}
}

// mostWorthwhile returns the most entries with which a dictionary of n values might be smaller than they are.
func mostWorthwhile(n, valueBits int) (most int) {
	// Uneven frequencies let most codes be shorter than the number of entries implies.
	const allowance = 2
	for codeBits := range min(valueBits, 17) {
		most = max(most, min(1<<codeBits, allowance*(n/valueBits+1)*(valueBits-codeBits)))
	}
	return most
}

// entry is a code, in Row, with what it is being sorted by. The code after those of the distinct values stands for null.
type entry = kernel.Keyed

// looksDistinct reports whether a spread of the values repeats too little for there to be only maxLen.
func looksDistinct(a array.Fixed, maxLen int) bool {
	probes := max(1024, maxLen/16)
	if maxLen < 4*probes {
		return false // the dictionary itself gives up as quickly
	}
	width, step := a.DType().Width(), a.Len()/probes
	sample := make([]byte, 0, probes*width)
	for i := range probes {
		sample = append(sample, a.Data()[i*step*width:][:width]...)
	}
	repeats := probes - len(toolkit.WordDictionary(make([]uint16, probes), sample, width, probes))
	// Among d equally likely values, about probes²/2d of them repeat.
	return repeats < probes*probes/maxLen*3/8
}

// byFrequency returns an entry for each of n codes, the most frequent first, with the complement of about how often it occurs.
func byFrequency(codes []uint16, n int) []entry {
	entries := make([]entry, n, 2*n)
	for code := range entries {
		entries[code] = entry{Word: math.MaxUint64, Row: uint32(code)}
	}
	step := max(1, len(codes)/16384) | 1
	for i := 0; i < len(codes); i += step {
		entries[codes[i]].Word -= uint64(step)
	}
	kernel.SortByWord(entries, entries[n:2*n])
	return entries
}

// skewedBytes estimates n codes when the common ones are packed narrowly and the rest are patches.
func skewedBytes(byFrequency []entry, n int) int {
	patchBits := bits.Len(uint(n)) + bits.Len(uint(len(byFrequency)))
	best, rare := codeBytes(n, len(byFrequency)), 0
	for rank := len(byFrequency) - 1; rank > 0; rank-- {
		// An entry that the stride missed still occurs.
		rare += max(int(^byFrequency[rank].Word), 1)
		if rank&(rank-1) == 0 {
			best = min(best, overhead+codeBytes(n, rank)+rare*patchBits/8)
		}
	}
	return best
}

// sortByValue makes an interval of values an interval of codes. Null goes last. The entries have room for twice their number.
func sortByValue(entries []entry, distinct []uint64, dt dtype.DType) {
	sign := uint64(1) << (8*dt.Width() - 1)
	unsigned, float := dt.PType().IsUnsigned(), dt.PType().IsFloat()
	if null := len(distinct); null < len(entries) {
		entries[null].Row = uint32(null)
	}
	for code, word := range distinct {
		switch {
		case unsigned:
		case float && word&sign != 0:
			word = ^word & (sign - 1)
		default:
			word ^= sign
		}
		entries[code] = entry{Word: word, Row: uint32(code)}
	}
	kernel.SortByWord(entries[:len(distinct)], entries[len(entries):cap(entries)])
}

// renumber gives the codes the order of the entries, and returns the values in that order.
func renumber(x *array.Exec, entries []entry, distinct []uint64, codes []uint16, dt dtype.DType) (array.Array, error) {
	words, valid, to := make([]uint64, len(entries)), make([]bool, len(entries)), make([]uint16, len(entries))
	for i, e := range entries {
		to[e.Row], words[i] = uint16(i), distinct[0]
		if int(e.Row) < len(distinct) {
			valid[i], words[i] = true, distinct[e.Row]
		}
	}
	data := make([]byte, len(words)*dt.Width())
	kernel.Narrow(data, dt.Width(), kernel.Bytes(words), 8)
	from, err := x.Alloc(len(codes), 2)
	if err != nil {
		return nil, err
	}
	defer x.Free(from)
	copy(from, kernel.Bytes(codes))
	kernel.Gather(kernel.Bytes(codes), kernel.Bytes(to), 2, from, 2)
	return array.NewFixed(dt, data, array.ValidWhere(array.PackBools(valid)))
}
