package dict

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/scalar"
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
	entries := make([]entry, len(distinct), len(distinct)+1)
	for code, word := range distinct {
		entries[code] = entry{word: word, code: code}
	}
	if !a.Validity().AllValid() {
		entries = append(entries, entry{word: distinct[0], code: len(distinct), null: true})
		for row := range a.Validity().Nulls() {
			codes[row] = uint16(len(distinct))
		}
	}
	size, skewed := codeBytes(n, len(entries)), false
	if patched := skewedBytes(entries, codes); patched < size-size/16 {
		size, skewed = patched, true
	}
	return &plan{codes: codes, size: overhead + size + len(entries)*((valueBits+7)/8), values: func() (array.Array, error) {
		if !skewed {
			sortByValue(entries, a)
		}
		return renumber(x, entries, codes, a)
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

type entry struct {
	word        uint64
	code, count int
	null        bool
}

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

// skewedBytes sorts the entries by frequency, and estimates the codes when the common
// ones are packed narrowly and the rest are patches.
func skewedBytes(entries []entry, codes []uint16) int {
	step := max(1, len(codes)/16384) | 1
	for i := 0; i < len(codes); i += step {
		entries[codes[i]].count += step
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(b.count-a.count, a.code-b.code) })
	patchBits := bits.Len(uint(len(codes))) + bits.Len(uint(len(entries)))
	best, rare := codeBytes(len(codes), len(entries)), 0
	for rank, e := range slices.Backward(entries) {
		// An entry that the stride missed still occurs.
		rare += max(e.count, 1)
		if rank&(rank-1) == 0 && rank > 0 {
			best = min(best, overhead+codeBytes(len(codes), rank)+rare*patchBits/8)
		}
	}
	return best
}

// sortByValue makes an interval of values an interval of codes. Null goes last.
func sortByValue(entries []entry, a array.Fixed) {
	sign := uint64(1) << (8*a.DType().Width() - 1)
	unsigned, float := a.DType().PType().IsUnsigned(), a.DType().PType().IsFloat()
	rank := func(e entry) uint64 {
		switch {
		case unsigned:
			return e.word
		case float && e.word&sign != 0:
			return ^e.word & (sign - 1)
		}
		return e.word ^ sign
	}
	slices.SortFunc(entries, func(e, f entry) int {
		if e.null || f.null {
			return e.code - f.code
		}
		return cmp.Compare(rank(e), rank(f))
	})
}

// renumber gives the codes the order of the entries, and returns the values in that order.
func renumber(x *array.Exec, entries []entry, codes []uint16, a array.Fixed) (array.Array, error) {
	width := a.DType().Width()
	data, valid, to := make([]byte, 0, len(entries)*width), make([]bool, len(entries)), make([]uint16, len(entries))
	for i, e := range entries {
		data, valid[i], to[e.code] = scalar.Int256{e.word}.AppendBytes(data, width), !e.null, uint16(i)
	}
	from, err := x.Alloc(len(codes), 2)
	if err != nil {
		return nil, err
	}
	defer x.Free(from)
	copy(from, kernel.Bytes(codes))
	kernel.Gather(kernel.Bytes(codes), kernel.Bytes(to), 2, from, 2)
	return array.NewFixed(a.DType(), data, array.ValidWhere(array.PackBools(valid)))
}
