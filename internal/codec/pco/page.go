package pco

import (
	"fmt"
	"sync"
)

const (
	// readSlack is how far past the last field of a batch a kernel may load.
	readSlack = 80
	// maxBatchBytes bounds what a kernel touches for one stream's batch.
	maxBatchBytes = batchSize*(maxTableLog+64)/8 + readSlack
)

// batch holds one stream's latents for up to batchSize numbers. The assembly depends on the layout.
type batch struct {
	latents    [batchSize]uint64
	offsetBits [batchSize]uint8
}

// stream is what a chunk knows about one of its sequences of latents.
type stream struct {
	width      width
	stateLen   int // latents of delta state at the start of a page
	tableLog   uint
	hasBins    bool
	widest     uint8 // the most bits in an offset
	batchBytes int   // the most that the kernels touch for one batch
	table      ansTable
	onlyBin    *batch // with a single bin, the lower bounds and widths of every batch
}

func newStream(w width, stateLen int, tableLog uint, bins []bin) *stream {
	var widest uint8
	for _, b := range bins {
		widest = max(widest, b.offsetBits)
	}
	s := &stream{
		width: w, stateLen: stateLen, tableLog: tableLog, hasBins: len(bins) > 0, widest: widest,
		batchBytes: batchSize*(int(tableLog)+int(widest))/8 + readSlack,
	}
	if len(bins) > 1 {
		s.table = newANSTable(bins, tableLog)
	} else if s.hasBins {
		s.onlyBin = new(batch)
		for i := range batchSize {
			s.onlyBin.latents[i], s.onlyBin.offsetBits[i] = bins[0].lower, widest
		}
	}
	return s
}

// cursor is the progress of one stream through a page.
type cursor struct {
	batch
	states  [lanes]uint32
	history []uint64 // the delta state, and for some delta encodings every latent since
	emitted int      // how much of such a history has been handed on
	_       [16]byte // keeps the next cursor's batch on a cache line's boundary
}

// pageDecoder is the working memory for decoding one page.
type pageDecoder struct {
	cursors [streamRoles]cursor
	// tail takes a copy of the end of the page, so that kernels can load past it.
	tail   [2 * maxBatchBytes]byte
	inTail bool
	bitReader
}

var pageDecoders = sync.Pool{New: func() any { return new(pageDecoder) }}

// DecodeRange fills dst from a page of count values, from position start onwards. It has to read those before them, and
// leaves those after them unchecked. After an error dst holds junk.
func (c *Chunk) DecodeRange(dst, page []byte, count, start int) error {
	if count < 0 || count > MaxChunkValues {
		return corruptf("page of %d values", count)
	}
	size := c.typ.Size()
	if len(dst)%size != 0 || start < 0 || len(dst)/size > count-start {
		return fmt.Errorf("pco: %d bytes from value %d do not fit a page of %d values of %d bytes", len(dst), start, count, size)
	}
	d := pageDecoders.Get().(*pageDecoder)
	d.bitReader, d.inTail = bitReader{src: page}, false
	err := d.decode(c, dst, count, start)
	d.src = nil
	pageDecoders.Put(d)
	return err
}

func (d *pageDecoder) decode(c *Chunk, dst []byte, count, start int) error {
	if err := d.readStates(c); err != nil {
		return err
	}
	size := c.typ.Size()
	stop := start + len(dst)/size
	primary, secondary := &d.cursors[primaryRole].latents, &d.cursors[secondaryRole].latents
	for at := 0; at < stop; at += batchSize {
		if err := d.readBatch(c, count-at); err != nil {
			return err
		}
		if from, to := max(start-at, 0), min(stop-at, batchSize); from < to {
			out := dst[(at+from-start)*size : (at+to-start)*size]
			if err := c.mode.join(out, c.typ, primary[from:to], secondary[from:to]); err != nil {
				return err
			}
		}
	}
	if stop < count {
		return nil
	}
	return d.finish("page")
}

func (d *pageDecoder) readStates(c *Chunk) error {
	for role, s := range c.streams {
		if s == nil {
			continue
		}
		if !d.has(uint64(s.stateLen) * uint64(s.width)) {
			return corruptf("page metadata is cut short")
		}
		cur := &d.cursors[role]
		cur.history, cur.emitted = cur.history[:0], 0
		for range s.stateLen {
			cur.history = append(cur.history, d.read(uint(s.width)))
		}
		for i := range cur.states {
			cur.states[i] = uint32(d.read(s.tableLog))
		}
	}
	return d.finish("page metadata")
}

// readBatch leaves the next batch of each stream in its cursor, given how many values the page has left.
func (d *pageDecoder) readBatch(c *Chunk, remaining int) error {
	for role, s := range c.streams {
		if s == nil {
			continue
		}
		unstored := s.stateLen
		if role == lookbackRole {
			unstored = c.delta.stateLen
		}
		cur, stored := &d.cursors[role], min(max(remaining-unstored, 0), batchSize)
		if stored > 0 {
			if err := d.readLatents(s, cur, stored); err != nil {
				return err
			}
		}
		if s.stateLen > 0 {
			lookbacks := d.cursors[lookbackRole].latents[:]
			if err := c.delta.undo(cur, s.width, lookbacks, stored, min(remaining, batchSize)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *pageDecoder) readLatents(s *stream, cur *cursor, n int) error {
	if !s.hasBins {
		return corruptf("page has values but its chunk has no bins")
	}
	src, pos := d.window(s.batchBytes), uint(d.pos%8)
	bins := s.onlyBin
	if bins == nil {
		bins = &cur.batch
		pos = readBins(bins, n, &s.table, &cur.states, src, pos)
	}
	if s.widest > 0 {
		pos = readOffsets(&cur.latents, bins, n, s.widest, src, pos)
	} else if s.onlyBin != nil {
		copy(cur.latents[:n], bins.latents[:])
	}
	d.pos = d.pos&^7 + uint64(pos)
	if d.overran() {
		return corruptf("page is cut short")
	}
	return nil
}

// window returns n bytes from the current one. Those past the end of the page are junk.
func (d *pageDecoder) window(n int) []byte {
	rest := d.src[d.pos/8:]
	if len(rest) >= n {
		return rest[:n]
	}
	if !d.inTail {
		rest = d.tail[:copy(d.tail[:], rest)]
		d.src, d.pos, d.inTail = rest, d.pos%8, true
	}
	return rest[:n]
}
