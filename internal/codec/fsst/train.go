package fsst

import (
	"cmp"
	"slices"
	"sync"

	"github.com/vortex/vortex/internal/codec/textrows"
)

// sampleSizes has an entry for each round of training. A round parses a fresh
// sample with the symbols so far, and keeps the most useful among them and,
// unless it is the last, the pairs that they form.
var sampleSizes = [...]int{2 << 10, 4 << 10, 8 << 10, 8 << 10, 16 << 10, 16 << 10}

// Train builds a table for rows like data[offsets[i]:offsets[i+1]], which must be
// valid. It reads a sample of bounded size. Equal input gives an equal result.
func Train(data []byte, offsets []uint32) *Encoder {
	t := trainers.Get().(*trainer)
	defer trainers.Put(t)
	e := new(Encoder)
	e.setSymbols(nil)
	for round, size := range sampleSizes {
		t.sample.Draw(data, offsets, size, uint64(round))
		t.codes, t.codeOffsets = e.Encode(t.codes, t.codeOffsets, t.sample.Data, t.sample.Offsets)
		t.count()
		last := round == len(sampleSizes)-1
		if last && len(t.sample.Data) == textrows.Size(offsets) {
			t.dropUnprofitable(e.table)
		}
		t.propose(e.table, !last)
		e.setSymbols(t.choose())
	}
	return e
}

// Estimate predicts from a small sample the bytes that the table and the codes
// would take for the given rows. Row offsets and lengths, which OnPair needs as
// well, are not counted.
func (e *Encoder) Estimate(data []byte, offsets []uint32) int {
	const sampleBytes = 8 << 10
	size := storedSymbolLen * e.table.len
	t := trainers.Get().(*trainer)
	defer trainers.Put(t)
	t.sample.Draw(data, offsets, sampleBytes, textrows.EstimateSeed)
	t.codes, t.codeOffsets = e.Encode(t.codes, t.codeOffsets, t.sample.Data, t.sample.Offsets)
	if len(t.codes) == 0 {
		return size
	}
	return size + int(int64(len(t.codes))*int64(textrows.Size(offsets))/int64(len(t.sample.Data)))
}

var trainers = sync.Pool{New: func() any { return new(trainer) }}

const (
	tableIndexes    = 2 * literal
	storedSymbolLen = MaxSymbolLen + 1
)

type trainer struct {
	sample      textrows.Sample
	codes       []byte
	codeOffsets []uint32

	uses      [tableIndexes]int
	pairUses  [tableIndexes * tableIndexes]uint16 // zero between rounds; samples are too small to overflow it
	pairsSeen []uint32

	candidates []candidate
	symbols    []symbol
}

// A candidate for the table, and how useful it seems.
type candidate struct {
	symbol
	gain int
}

// count tallies the symbols and literals of the parsed sample, and their pairs.
func (t *trainer) count() {
	clear(t.uses[:])
	t.pairsSeen = t.pairsSeen[:0]
	i := uint32(0)
	for _, end := range t.codeOffsets[1:] {
		for previous := -1; i < end; i++ {
			index := int(t.codes[i])
			if index == escape {
				i++
				index = literal + int(t.codes[i])
			}
			t.uses[index]++
			if previous >= 0 {
				pair := previous*tableIndexes + index
				if t.pairUses[pair] == 0 {
					t.pairsSeen = append(t.pairsSeen, uint32(pair))
				}
				t.pairUses[pair]++
			}
			previous = index
		}
	}
}

// dropUnprofitable forgets the symbols that save no more than they take in the
// table. That is known only when the sample is the whole text.
func (t *trainer) dropUnprofitable(table *Table) {
	for index, uses := range t.uses {
		s := table.symbol(index)
		if s.len < 2 || uses*(s.len-1) > storedSymbolLen {
			continue
		}
		t.uses[index] = 0
		for i := range s.len {
			t.uses[literal+int(byte(s.word>>(8*i)))] += uses
		}
	}
}

// propose lists the candidates, and resets the counts of pairs.
func (t *trainer) propose(table *Table, pairs bool) {
	t.candidates = t.candidates[:0]
	// A single byte also stands in for the longer symbols that start with it,
	// should they be dropped, and costs double when it is missing.
	var byteGains [256]int
	for index, uses := range t.uses {
		switch s := table.symbol(index); {
		case uses == 0:
		case s.len == 1:
			byteGains[s.word] += 16 * uses
		default:
			t.candidates = append(t.candidates, candidate{s, gain(s, uses)})
			byteGains[byte(s.word)] += uses
		}
	}
	for b, byteGain := range byteGains {
		if byteGain > 0 {
			t.candidates = append(t.candidates, candidate{symbol{uint64(b), 1}, byteGain})
		}
	}
	for _, pair := range t.pairsSeen {
		uses := int(t.pairUses[pair])
		t.pairUses[pair] = 0
		if !pairs || uses < 2 {
			continue
		}
		a, b := table.symbol(int(pair/tableIndexes)), table.symbol(int(pair%tableIndexes))
		// Zeros stay out of longer symbols, where the reference takes them for padding.
		if a.len < MaxSymbolLen && a.word != 0 && b.word != 0 {
			s := symbol{a.word | b.word<<(8*a.len), min(a.len+b.len, MaxSymbolLen)}
			t.candidates = append(t.candidates, candidate{s, gain(s, uses)})
		}
	}
}

// gain rates a symbol of several bytes by the text that it covers. The weights
// here and in propose are those that did best on a range of real columns.
func gain(s symbol, uses int) int { return 4 * uses * (s.len + 2) }

// choose returns the best candidates that fit in a table, in its order.
func (t *trainer) choose() []symbol {
	slices.SortFunc(t.candidates, func(a, b candidate) int {
		if a.gain != b.gain {
			return b.gain - a.gain
		}
		return cmp.Compare(a.word, b.word)
	})
	var taken [hashSlots]bool
	t.symbols = t.symbols[:0]
	for _, c := range t.candidates {
		if len(t.symbols) == MaxSymbols {
			break
		}
		if c.len > 2 {
			if taken[hashSlot(c.word)] {
				continue
			}
			taken[hashSlot(c.word)] = true
		}
		t.symbols = append(t.symbols, c.symbol)
	}
	if len(t.symbols) == 0 {
		return append(t.symbols, symbol{' ', 1})
	}
	slices.SortStableFunc(t.symbols, func(a, b symbol) int {
		return (a.len+MaxSymbolLen-2)%MaxSymbolLen - (b.len+MaxSymbolLen-2)%MaxSymbolLen
	})
	return t.symbols
}
