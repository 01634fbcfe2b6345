package pco

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
)

// EncodedChunk is the metadata of a chunk and its pages.
type EncodedChunk struct {
	Meta  []byte
	Pages []Page
}

// Page is the bytes of a page and the count of values in it, which the container must record.
type Page struct {
	Data  []byte
	Count int
}

// Encode compresses the little-endian numbers in values into chunks of up to MaxChunkValues, to be read under Header.
// Equal input gives equal bytes. It refuses 8-bit types, which Vortex does not read.
func Encode(t Type, values []byte) ([]EncodedChunk, error) {
	if err := checkEncodable(t, values); err != nil {
		return nil, err
	}
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	var chunks []EncodedChunk
	for chunk := range slices.Chunk(values, MaxChunkValues*t.Size()) {
		chunks = append(chunks, e.encode(t, chunk))
	}
	return chunks, nil
}

// EstimateSize guesses how many bytes Encode would produce. It reads a sample of a few thousand of the values, so give
// it all of them.
func EstimateSize(t Type, values []byte) (int, error) {
	if err := checkEncodable(t, values); err != nil || len(values) == 0 {
		return 0, err
	}
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	best := e.rank(t, values)[0]
	if best.delta.kind == deltaLookback {
		best.cost -= lookbackToll
	}
	const chunkOverhead = 8
	return int(best.cost*cost(len(values)/t.Size())/oneBit/8) + chunkOverhead, nil
}

func checkEncodable(t Type, values []byte) error {
	if t > Float64 || t.Size() == 1 {
		return fmt.Errorf("pco: number type %d cannot be written: it must have 16, 32 or 64 bits", t)
	}
	if len(values)%t.Size() != 0 {
		return fmt.Errorf("pco: %d bytes are not a whole count of %d-byte numbers", len(values), t.Size())
	}
	return nil
}

// encoder is the working memory for encoding a chunk.
type encoder struct {
	planner
	latents      []uint64
	binOf        []uint16
	best, second draft
	out          bitBuffer
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// draft is a chunk that is ready to be written under one plan.
type draft struct {
	plan    plan
	streams [streamRoles]draftStream
	state   []uint64 // the primary's delta state, page after page
	cost    cost
}

type draftStream struct {
	binning
	used       bool
	width      width
	unstored   int // how many fewer latents than values each page has
	latents    []uint64
	symbols    []uint16 // the bin of each latent
	ans        ansEncoder
	hasOffsets bool
	codes      []ansCode // for the page being written
}

func (e *encoder) encode(t Type, values []byte) EncodedChunk {
	plans := e.rank(t, values)
	e.prepare(&e.best, plans[0], t, values)
	// Estimates are only so good: a plan that comes close to the real cost of the first gets a full trial.
	n := cost(len(values) / t.Size())
	reach := max(plans[0].cost, e.best.cost/n)
	if len(plans) > 1 && plans[1].cost < reach+min(reach/32, oneBit/4) {
		e.prepare(&e.second, plans[1], t, values)
		if e.second.cost < e.best.cost {
			e.best, e.second = e.second, e.best
		}
	}
	return e.write(&e.best, t, int(n))
}

// prepare splits values into streams as p says, and chooses their bins.
func (e *encoder) prepare(d *draft, p plan, t Type, values []byte) {
	n, w := len(values)/t.Size(), t.width()
	lookbacks, primary, secondary := &d.streams[lookbackRole], &d.streams[primaryRole], &d.streams[secondaryRole]
	lookbacks.reset(p.delta.kind == deltaLookback, indexWidth, p.delta.stateLen, n)
	primary.reset(true, w, p.delta.stateLen, n)
	secondary.reset(p.mode.hasSecondary(), w, 0, n)
	d.plan, d.state = p, d.state[:0]

	pages := 0
	for page := range slices.Chunk(values, PageValues*t.Size()) {
		pages++
		e.latents = resize(e.latents, len(page)/t.Size())
		t.loadLatents(e.latents, page)
		if secondary.used {
			start := len(secondary.latents)
			secondary.latents = secondary.latents[:start+len(e.latents)]
			p.mode.split(t, e.latents, secondary.latents[start:])
		}
		if lookbacks.used {
			d.state = append(d.state, e.latents[0])
			lookbacks.latents, primary.latents = e.matcher.takeLookbacks(lookbacks.latents, primary.latents, e.latents, w)
		} else {
			primary.latents, d.state = takeDifferences(primary.latents, d.state, e.latents, p.delta.stateLen, w)
		}
	}

	d.cost = cost(len(d.state)) * cost(w) * oneBit
	if secondary.used {
		d.cost += cost(w+tableLogBits+binCountBits) * oneBit
	}
	for i := range d.streams {
		s := &d.streams[i]
		if len(s.latents) == 0 {
			continue
		}
		s.symbols = resize(s.symbols, len(s.latents))
		cells := e.histogram.build(s.latents, s.symbols)
		e.binOf = resize(e.binOf, len(cells))
		s.binning = e.partitioner.chooseBins(cells, s.width, pages, e.binOf)
		symbols, binOf := s.symbols, e.binOf
		for i, c := range symbols {
			symbols[i] = binOf[c]
		}
		d.cost += s.cost
	}
}

func (s *draftStream) reset(used bool, w width, unstored, n int) {
	s.used, s.width, s.unstored, s.binning, s.latents = used, w, unstored, binning{}, s.latents[:0]
	if used {
		s.latents = slices.Grow(s.latents, n)
	}
}

func (e *encoder) write(d *draft, t Type, n int) EncodedChunk {
	out := &e.out
	out.bitWriter = bitWriter{}
	d.plan.mode.write(out, t)
	d.plan.delta.write(out)
	for i := range d.streams {
		if s := &d.streams[i]; s.used {
			writeBins(out, s.width, s.tableLog, s.bins)
			s.hasOffsets = slices.ContainsFunc(s.bins, func(b bin) bool { return b.offsetBits > 0 })
			if len(s.bins) > 1 {
				s.ans = newANSEncoder(s.bins, s.tableLog)
			}
		}
	}
	ends := []int{out.finish()}
	for page := 0; page*PageValues < n; page++ {
		d.writePage(out, page, min(n-page*PageValues, PageValues))
		ends = append(ends, out.finish())
	}

	all := bytes.Clone(out.buf[:ends[len(ends)-1]])
	chunk := EncodedChunk{Meta: slices.Clip(all[:ends[0]]), Pages: make([]Page, len(ends)-1)}
	for i := range chunk.Pages {
		chunk.Pages[i] = Page{Data: slices.Clip(all[ends[i]:ends[i+1]]), Count: min(n-i*PageValues, PageValues)}
	}
	return chunk
}

func (d *draft) writePage(out *bitBuffer, page, count int) {
	var latents [streamRoles][]uint64
	var symbols [streamRoles][]uint16
	for role := range d.streams {
		s := &d.streams[role]
		if role == primaryRole {
			for _, x := range d.state[page*s.unstored:][:s.unstored] {
				out.write(x, uint(s.width))
			}
		}
		if len(s.bins) == 0 {
			continue
		}
		start, stored := page*(PageValues-s.unstored), max(count-s.unstored, 0)
		latents[role], symbols[role] = s.latents[start:][:stored], s.symbols[start:][:stored]
		if len(s.bins) > 1 {
			s.codes = resize(s.codes, stored)
			for _, state := range s.ans.encode(s.codes, symbols[role]) {
				out.write(uint64(state), s.tableLog)
			}
		}
	}
	out.finish()
	for from := 0; from < count; from += batchSize {
		for role := range d.streams {
			s, to := &d.streams[role], min(from+batchSize, len(latents[role]))
			if from >= to {
				continue
			}
			out.reserve(8 * maxBatchBytes)
			if len(s.bins) > 1 {
				out.bitWriter = putCodes(out.bitWriter, out.buf, s.codes[from:to])
			}
			if s.hasOffsets {
				out.bitWriter = putOffsets(out.bitWriter, out.buf, s.bins, latents[role][from:to], symbols[role][from:to])
			}
		}
	}
}

func putCodes(w bitWriter, dst []byte, codes []ansCode) bitWriter {
	for ; len(codes) >= lanes; codes = codes[lanes:] {
		a, b, c, d := uint64(codes[0]), uint64(codes[1]), uint64(codes[2]), uint64(codes[3])
		word := a>>8 | (b>>8|(c>>8|d>>8<<(c&63))<<(b&63))<<(a&63)
		w = w.put(dst, word, uint(byte(a+b+c+d)))
	}
	for _, code := range codes {
		w = w.put(dst, uint64(code>>8), uint(byte(code)))
	}
	return w
}

func putOffsets(w bitWriter, dst []byte, bins []bin, latents []uint64, symbols []uint16) bitWriter {
	symbols = symbols[:len(latents)]
	for i, x := range latents {
		b := &bins[symbols[i]]
		offset, n := x-b.lower, uint(b.offsetBits)
		if n > maxWordBits {
			w = w.put(dst, offset&(1<<32-1), 32)
			offset, n = offset>>32, n-32
		}
		w = w.put(dst, offset, n)
	}
	return w
}
