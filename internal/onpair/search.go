package onpair

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/vortex/vortex/internal/fsst/textrows"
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
			f.steps[code] = n.PaddedStep((*[MaxTokenLen]byte)(d.bytes[start:]), int(end-start))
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
	codes = codes[:offsets[len(offsets)-1]]
	var text []byte
	// The scan ignores the boundaries of rows, whose loops would each end in a
	// mispredicted branch. A hit may therefore span rows, and needs a second look.
	for row := 0; ; row++ {
		hit := int(offsets[row]) + scan(f.steps, codes[offsets[row]:], f.goal)
		if hit == len(codes) {
			return nil
		}
		row += textrows.Find(offsets[row:], uint32(hit))
		rowCodes := codes[offsets[row]:offsets[row+1]]
		stop := scan(f.steps, rowCodes, f.goal)
		if stop == len(rowCodes) {
			continue
		}
		if int(rowCodes[stop]) >= len(f.steps) {
			return f.dict.codeError(rowCodes[stop])
		}
		if len(f.needle) > textrows.MaxNeedle {
			text = resize(text, MaxTokenLen*len(rowCodes))
			n, _, err := f.dict.Decode(text, rowCodes)
			if err != nil {
				return err
			}
			if !bytes.Contains(text[:n], f.needle) {
				continue
			}
		}
		textrows.SetBit(bitmap, row)
	}
}

// scanGo returns the index of the first code that reaches the goal or is invalid,
// or else len(codes).
func scanGo(steps []textrows.Step, codes []uint16, goal textrows.State) int {
	state := textrows.Start
	for i, code := range codes {
		if int(code) >= len(steps) {
			return i
		}
		if state = state.Next(steps[code]); state.Reached(goal) {
			return i
		}
	}
	return len(codes)
}
