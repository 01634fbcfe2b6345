package onpair

import (
	"math"
	"slices"
)

// A candidate for the dictionary.
type candidate struct {
	token
	record
}

// A record is the evidence for a token: how many codes it saved in how many
// bytes of samples. Keeping it across rounds lets small samples add up.
type record struct{ saves, bytes float32 }

// rate returns the codes saved for each byte of text.
func (r record) rate() float64 { return float64(r.saves / r.bytes) }

// prices turn rates in a sample into bytes in a chunk.
type prices struct {
	chunkBytes float64
	codeRate   float64 // codes for each byte of the sample
	ascii      bool
}

// perRate returns the bytes of a chunk's codes at a rate of one for each byte.
func (p prices) perRate(bits int) float64 { return p.chunkBytes * float64(bits) / 8 }

// capacity returns how many tokens of several bytes a code width allows. ASCII
// text has no use for the last 128 single bytes, so their codes may be wider.
func (p prices) capacity(bits int) int {
	if p.ascii && bits < 16 {
		return 1<<bits - 128
	}
	return 1<<bits - 256
}

// proposePairs makes candidates of the tokens that follow one another often.
func (t *trainer) proposePairs(perRate float64) {
	bytes := float32(len(t.sample.Data))
	least := max(2, uint32((2+offsetBytes)*float64(bytes)/perRate))
	t.census.pairs(t.codes, t.codeOffsets, least, func(first, second int, count uint32) {
		if a, b := t.tokens[first], t.tokens[second]; a.len+b.len <= MaxTokenLen {
			t.candidates = append(t.candidates, candidate{a.concat(b), record{float32(count) - luck, bytes}})
		}
	})
}

// proposeTokens makes candidates of the tokens in use. Without one, the parse
// would take its longest prefix, so each use saves the codes of the remainder.
// It overwrites the sample and its codes.
func (t *trainer) proposeTokens(prefixLens []uint8) {
	first := len(t.candidates)
	rest, bytes := &t.sample, float32(len(t.sample.Data))
	t.uses = t.uses[:0]
	rest.Data, rest.Offsets = rest.Data[:0], rest.Offsets[:1]
	var text [MaxTokenLen]byte
	for code, tok := range t.tokens {
		if tok.len > 1 {
			tok.put(text[:])
			rest.Data = append(rest.Data, text[prefixLens[code]:tok.len]...)
			rest.Offsets = append(rest.Offsets, uint32(len(rest.Data)))
			t.candidates = append(t.candidates, candidate{tok, t.records[code]})
			t.uses = append(t.uses, t.census.uses[code])
		}
	}
	t.codes, t.codeOffsets = t.matcher.encode(t.codes, t.codeOffsets, rest.Data, rest.Offsets)
	for i, uses := range t.uses {
		c := &t.candidates[first+i]
		c.saves = float32(memory*c.saves) + float32(uses*(t.codeOffsets[i+1]-t.codeOffsets[i]))
		c.bytes = float32(memory*c.bytes) + bytes
	}
}

// gain returns the bytes that a candidate saves in a chunk, less its own.
func (c candidate) gain(perRate float64) float64 {
	// The conversion stops a fused multiply-add, which would vary by CPU.
	return float64(c.rate()*perRate) - float64(c.len+offsetBytes)
}

// rank lists the candidates that pay for themselves, best first. The low half
// of an entry is an index into t.candidates.
func (t *trainer) rank(perRate float64) {
	t.ranking = t.ranking[:0]
	for i, c := range t.candidates {
		if gain := c.gain(perRate); gain > 0 {
			key := ^math.Float32bits(float32(gain)) << 1 >> 16 // the exponent and 8 bits more
			t.ranking = append(t.ranking, uint64(key)<<32|uint64(i))
		}
	}
	t.sortByKey(t.ranking, 2)
}

// bestWidth returns the code width, up to maxBits, that gives the smallest chunk.
func (t *trainer) bestWidth(p prices, maxBits int) int {
	codes := p.codeRate
	for _, c := range t.candidates {
		codes += c.rate()
	}
	best, bestSize := maxBits, math.Inf(1)
	kept, dictBytes := 0, 0
	for bits := minBits; bits <= maxBits; bits++ {
		for ; kept < min(p.capacity(bits), len(t.ranking)); kept++ {
			c := t.candidates[uint32(t.ranking[kept])]
			codes -= c.rate()
			dictBytes += c.len + offsetBytes
		}
		if size := float64(codes*p.perRate(bits)) + float64(dictBytes); size < bestSize {
			best, bestSize = bits, size
		}
	}
	return best
}

// adopt makes the dictionary the ranked candidates and the single bytes. They
// are distinct: a greedy parse splits equal text alike, and never splits a token.
func (t *trainer) adopt(ranking []uint64) {
	order := ranking
	for b := range 256 {
		order = append(order, uint64(len(t.candidates)))
		t.candidates = append(t.candidates, candidate{token: singleByte(b)})
	}
	candidateAt := func(entry uint64) *candidate { return &t.candidates[uint32(entry)] }
	// Sort by the first four bytes, and then each run that shares them.
	for i, entry := range order {
		order[i] = candidateAt(entry).hi>>32<<32 | uint64(uint32(entry))
	}
	t.sortByKey(order, 4)
	for start, end := 0, 1; start < len(order); start, end = end, end+1 {
		for end < len(order) && order[end]>>32 == order[start]>>32 {
			end++
		}
		if end-start > 1 {
			slices.SortFunc(order[start:end], func(a, b uint64) int { return candidateAt(a).compare(candidateAt(b).token) })
		}
	}
	t.tokens, t.records = resize(t.tokens, len(order)), resize(t.records, len(order))
	for code, entry := range order {
		t.tokens[code], t.records[code] = candidateAt(entry).token, candidateAt(entry).record
	}
	t.ranking = order
}

// sortByKey is a stable radix sort on an even number of bytes, from bit 32 up.
// A comparison sort here would take a third of the time of training.
func (t *trainer) sortByKey(entries []uint64, keyBytes int) {
	t.spare = resize(t.spare, len(entries))
	from, to := entries, t.spare
	for shift := 32; shift < 32+8*keyBytes; shift += 8 {
		var starts [256]uint32
		for _, entry := range from {
			starts[byte(entry>>(shift&63))]++
		}
		var sum uint32
		for digit, count := range starts {
			starts[digit], sum = sum, sum+count
		}
		for _, entry := range from {
			digit := byte(entry >> (shift & 63))
			to[starts[digit]] = entry
			starts[digit]++
		}
		from, to = to, from
	}
}
