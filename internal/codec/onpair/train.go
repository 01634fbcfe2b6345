package onpair

import (
	"sync"

	"github.com/vortex/vortex/internal/codec/textrows"
)

// Options guide training. The zero value suits a dictionary for just the rows given.
type Options struct {
	// MaxBits is the greatest code width, from 9 to 16. The default is 12.
	MaxBits int
	// ChunkBytes is how much text each stored copy of the dictionary will serve,
	// which decides how many tokens pay for themselves. The default is the size
	// of the rows given.
	ChunkBytes int
	// SampleBytes is about 40% of the text that training reads. More takes
	// longer and finds rarer tokens. The default is an eighth of ChunkBytes, within limits.
	SampleBytes int
}

func (o Options) withDefaults(textBytes int) Options {
	if o.MaxBits == 0 {
		o.MaxBits = 12
	}
	o.MaxBits = min(max(o.MaxBits, minBits), 16)
	if o.ChunkBytes <= 0 {
		o.ChunkBytes = textBytes
	}
	if o.SampleBytes <= 0 {
		o.SampleBytes = min(max(o.ChunkBytes/8, 32<<10), 64<<o.MaxBits)
	}
	return o
}

const (
	minBits = 9
	// offsetBytes is about what a token's offset takes in a file.
	offsetBytes = 2
)

// A round of training parses a fresh sample with the tokens so far, and keeps
// the most useful among them and the pairs that they form.
type round struct {
	sample float64 // share of Options.SampleBytes to read
	room   float64 // share of the dictionary to fill; a later round prunes any excess
}

// The dictionary grows slowly, as pairs overlap and only the next round shows
// which of them the parse takes. So the last round adds none. These numbers
// did best on a range of real columns.
var rounds = [...]round{{0.03, 0.04}, {0.06, 0.11}, {0.125, 0.22}, {0.25, 0.65}, {0.5, 1}, {0.85, 1.6}, {0.75, 1}}

const (
	minSample = 2 << 10
	minRoom   = 160
	// memory is the weight that a token's record keeps from round to round.
	memory = 0.3
	// luck is taken off the count of a new pair, which was picked for a high one.
	luck = 0.7
)

// Train builds a dictionary for rows like data[offsets[i]:offsets[i+1]], which
// must be valid. It chooses the tokens and the code width that make the
// dictionary and the bit-packed codes smallest. Equal input gives an equal result.
func Train(data []byte, offsets []uint32, opts Options) *Encoder {
	t := trainers.Get().(*trainer)
	defer trainers.Put(t)
	t.train(data, offsets, opts.withDefaults(textrows.Size(offsets)))
	e := &Encoder{dict: dictOf(t.tokens)}
	e.matcher.build(t.tokens, &t.scratch)
	return e
}

var trainers = sync.Pool{New: func() any { return new(trainer) }}

type trainer struct {
	tokens  []token  // sorted
	records []record // by code
	matcher matcher
	scratch buildScratch

	sample      textrows.Sample
	codes       []uint16
	codeOffsets []uint32
	census      census
	uses        []uint32 // of the tokens among the candidates

	candidates []candidate
	ranking    []uint64
	spare      []uint64 // for sorting
}

func (t *trainer) train(data []byte, offsets []uint32, opts Options) {
	t.candidates = t.candidates[:0]
	t.adopt(t.ranking[:0])
	bits := opts.MaxBits
	for i, r := range rounds {
		last := i == len(rounds)-1
		t.sample.Draw(data, offsets, max(int(r.sample*float64(opts.SampleBytes)), minSample), uint64(i))
		if len(t.sample.Data) == 0 {
			return
		}
		prefixLens := t.matcher.build(t.tokens, &t.scratch)
		t.codes, t.codeOffsets = t.matcher.encode(t.codes, t.codeOffsets, t.sample.Data, t.sample.Offsets)
		p := prices{
			chunkBytes: float64(opts.ChunkBytes),
			codeRate:   float64(len(t.codes)) / float64(len(t.sample.Data)),
			ascii:      asciiPrefixLen(t.sample.Data) == len(t.sample.Data),
		}
		t.census.countTokens(t.codes, len(t.tokens))
		t.candidates = t.candidates[:0]
		if !last {
			t.proposePairs(p.perRate(bits))
		}
		t.proposeTokens(prefixLens)
		t.rank(p.perRate(bits))
		if last {
			bits = t.bestWidth(p, bits)
		}
		room := max(int(r.room*float64(p.capacity(bits))), minRoom)
		t.adopt(t.ranking[:min(room, len(t.ranking), MaxTokens-256)])
	}
}
