package onpair

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"sync"

	"github.com/vortex/vortex/internal/codec/textrows"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/kernel/tier"
)

// Contains marks the rows whose text contains needle.
func (d *Dict) Contains(bitmap []byte, codes []uint16, offsets []uint32, needle []byte) error {
	return d.NewFinder(needle).Contains(bitmap, codes, offsets)
}

// A Finder searches for one substring in codes of one dictionary. Making it costs
// a pass over the dictionary, so keep it for all batches of a chunk. It is safe for concurrent use.
type Finder struct {
	dict   *Dict
	needle []byte
	steps  []textrows.Step // by code
	goal   textrows.State
	// length is how much of the needle the steps match.
	length int

	sampled sync.Once
	sieve   *sieve
}

// NewFinder prepares a search for needle.
func (d *Dict) NewFinder(needle []byte) *Finder {
	f := &Finder{dict: d, needle: bytes.Clone(needle), length: min(len(needle), textrows.MaxNeedle)}
	if len(needle) > 0 {
		n := textrows.NewNeedle(needle)
		f.steps, f.goal = make([]textrows.Step, d.Len()), n.Goal()
		for code := range f.steps {
			start, end := d.offsets[code], d.offsets[code+1]
			f.steps[code] = n.Forgetting(n.PaddedStep((*[MaxTokenLen]byte)(d.bytes[start:]), int(end-start)))
		}
	}
	return f
}

// Contains marks the rows whose text contains the needle.
func (f *Finder) Contains(bitmap []byte, codes []uint16, offsets []uint32) error {
	if len(f.needle) == 0 {
		return f.dict.HasPrefix(bitmap, codes, offsets, nil)
	}
	if err := startSearch(bitmap, codes, offsets); err != nil || len(offsets) == 0 {
		return err
	}
	first, end := int(offsets[0]), int(offsets[len(offsets)-1])
	if _, greatest, some := kernel.MinMaxValid(codes[first:end], nil); some && int(greatest) >= len(f.steps) {
		return f.dict.codeError(greatest)
	}
	sieve := f.sieveFor(codes[first:end])
	// The marking ignores the boundaries of rows, whose loops would each end in a
	// mispredicted branch. A hit may therefore span rows, and needs a second look.
	var marks [markedCodes / 8]byte
	var text []byte
	row := 0
	for start := first; start < end; start += markedCodes {
		n := min(markedCodes, end-start)
		clear(marks[n/8:])
		if sieve != nil {
			sieve.mark(marks[:], codes[start:start+n])
		} else {
			f.mark(marks[:], codes[first:start+n], start-first)
		}
		for i := 0; i < n; i += 64 {
			for word := binary.BigEndian.Uint64(marks[i/8:]); word != 0; {
				zeros := bits.LeadingZeros64(word)
				word &^= 1 << 63 >> (zeros & 63)
				hit := start + i + zeros
				if hit < int(offsets[row]) || sieve != nil && !f.fits(codes[first:end], hit-first, sieve.position) {
					continue
				}
				row += textrows.Find(offsets[row:], uint32(hit))
				if f.inToken(codes[hit]) || f.inRow(codes[offsets[row]:offsets[row+1]], &text) {
					textrows.SetBit(bitmap, row)
				}
				row++
			}
		}
	}
	return nil
}

// markedCodes is how many codes are marked at a time.
const markedCodes = 8 << 10

// sieveFor returns the sieve to use, if any. The first codes that are enough to tell decide for all.
func (f *Finder) sieveFor(codes []uint16) *sieve {
	if len(codes) < markedCodes || tier.Current == tier.Plain {
		return nil
	}
	f.sampled.Do(func() { f.sieve = f.newSieve(codes[:sampledCodes]) })
	return f.sieve
}

// fits reports whether codes[at] can hold the needle's byte at position, given the codes on either side.
func (f *Finder) fits(codes []uint16, at, position int) bool {
	if at == 0 || at == len(codes)-1 {
		return true
	}
	return f.steps[codes[at]].HoldsBetween(f.steps[codes[at-1]], f.steps[codes[at+1]], position, f.goal)
}

func (f *Finder) inToken(code uint16) bool {
	return textrows.Start.Next(f.steps[code]).Reached(f.goal) && len(f.needle) <= textrows.MaxNeedle
}

func (f *Finder) inRow(codes []uint16, scratch *[]byte) bool {
	state := textrows.Start
	for _, code := range codes {
		state = state.Next(f.steps[code])
		if !state.Reached(f.goal) {
			continue
		}
		if len(f.needle) <= textrows.MaxNeedle {
			return true
		}
		*scratch = resize(*scratch, MaxTokenLen*len(codes))
		n, _, _ := f.dict.Decode(*scratch, codes) // the codes are valid, and there is room for any
		return bytes.Contains((*scratch)[:n], f.needle)
	}
	return false
}

// stateAfter returns the state at the end of codes, which only the last few decide.
func (f *Finder) stateAfter(codes []uint16) textrows.State {
	state := textrows.Start
	for _, code := range codes[max(0, len(codes)-f.length):] {
		state = state.Next(f.steps[code])
	}
	return state
}

// markGo gives each of codes[from:], which are valid, a bit in marks that is set if the needle
// ends within it. The first of each eight has the most significant.
func (f *Finder) markGo(marks []byte, codes []uint16, from int) {
	state := f.stateAfter(codes[:from])
	clear(marks[:(len(codes)-from+7)/8])
	for i, code := range codes[from:] {
		state = state.Next(f.steps[code])
		if state.Reached(f.goal) {
			marks[i/8] |= 0x80 >> (i % 8)
		}
	}
}
