package onpair

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/vortex/vortex/internal/codec/textrows"
	"github.com/vortex/vortex/internal/kernel"
)

// The searches below take rows of codes, codes[offsets[i]:offsets[i+1]], and
// overwrite the first (rows+7)/8 bytes of bitmap with a bit for each, least
// significant first. They accept any parse of a row, greedy or not, and report
// the invalid codes that they happen to read.

// Equal marks the rows whose text is needle.
func (d *Dict) Equal(bitmap []byte, codes []uint16, offsets []uint32, needle []byte) error {
	return d.matchStart(bitmap, codes, offsets, needle, true)
}

// HasPrefix marks the rows whose text starts with needle.
func (d *Dict) HasPrefix(bitmap []byte, codes []uint16, offsets []uint32, needle []byte) error {
	return d.matchStart(bitmap, codes, offsets, needle, false)
}

func startSearch(bitmap []byte, codes []uint16, offsets []uint32) error {
	if err := textrows.Check(offsets, len(codes)); err != nil {
		return fmt.Errorf("onpair: %w", err)
	}
	textrows.ClearBitmap(bitmap, textrows.Count(offsets))
	return nil
}

func (d *Dict) matchStart(bitmap []byte, codes []uint16, offsets []uint32, needle []byte, whole bool) error {
	if err := startSearch(bitmap, codes, offsets); err != nil {
		return err
	}
	// Most rows are ruled out by one word of their first token.
	var head [8]byte
	headLen := copy(head[:], needle)
	want := binary.LittleEndian.Uint64(head[:])
	var masks [2 * MaxTokenLen]uint64
	for n := range masks {
		masks[n] = labelMask(uint32(min(n, headLen)))
	}
	for row := range textrows.Count(offsets) {
		from, to := offsets[row], offsets[row+1]
		if from < to && int(codes[from]) < d.Len() {
			start, end := d.offsets[codes[from]], d.offsets[int(codes[from])+1]
			if (binary.LittleEndian.Uint64(d.bytes[start:start+8])^want)&masks[(end-start)%uint32(len(masks))] != 0 {
				continue
			}
		}
		match, err := d.rowStartsWith(codes[from:to], needle, whole)
		if err != nil {
			return err
		}
		if match {
			textrows.SetBit(bitmap, row)
		}
	}
	return nil
}

func (d *Dict) rowStartsWith(codes []uint16, needle []byte, whole bool) (bool, error) {
	for _, code := range codes {
		if int(code) >= d.Len() {
			return false, d.codeError(code)
		}
		token := d.token(int(code))
		if len(token) > len(needle) {
			return !whole && bytes.HasPrefix(token, needle), nil
		}
		if !bytes.HasPrefix(needle, token) {
			return false, nil
		}
		needle = needle[len(token):]
	}
	return len(needle) == 0, nil
}

// Contains marks the rows whose text contains needle.
func (d *Dict) Contains(bitmap []byte, codes []uint16, offsets []uint32, needle []byte) error {
	return d.NewFinder(needle).Contains(bitmap, codes, offsets)
}

// A Finder searches for one substring in codes of one dictionary. Making it costs
// a pass over the dictionary, so keep it for all batches of a chunk. It is immutable.
type Finder struct {
	dict   *Dict
	needle []byte
	steps  []textrows.Step // by code
	goal   textrows.State
}

// NewFinder prepares a search for needle.
func (d *Dict) NewFinder(needle []byte) *Finder {
	f := &Finder{dict: d, needle: bytes.Clone(needle)}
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
	// The marking ignores the boundaries of rows, whose loops would each end in a
	// mispredicted branch. A hit may therefore span rows, and needs a second look.
	var marks [markedCodes / 8]byte
	var text []byte
	row := 0
	for start := first; start < end; start += markedCodes {
		n := min(markedCodes, end-start)
		clear(marks[n/8:])
		f.mark(marks[:], codes[first:start+n], start-first)
		for i := 0; i < n; i += 64 {
			for word := binary.BigEndian.Uint64(marks[i/8:]); word != 0; {
				zeros := bits.LeadingZeros64(word)
				word &^= 1 << 63 >> (zeros & 63)
				hit := start + i + zeros
				if hit < int(offsets[row]) {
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
	for _, code := range codes[max(0, len(codes)-min(len(f.needle), textrows.MaxNeedle)):] {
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
