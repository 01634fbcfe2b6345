package fsst

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/vortex/vortex/internal/codec/textrows"
)

// The searches below take rows of codes, codes[offsets[i]:offsets[i+1]], and
// overwrite the first (rows+7)/8 bytes of bitmap with a bit for each, least
// significant first. They accept any parse of a row, greedy or not, and report
// the invalid codes that they happen to read.

// Equal marks the rows whose text is needle.
func (t *Table) Equal(bitmap, codes []byte, offsets []uint32, needle []byte) error {
	return t.matchStart(bitmap, codes, offsets, needle, true)
}

// HasPrefix marks the rows whose text starts with needle.
func (t *Table) HasPrefix(bitmap, codes []byte, offsets []uint32, needle []byte) error {
	return t.matchStart(bitmap, codes, offsets, needle, false)
}

func startSearch(bitmap, codes []byte, offsets []uint32) error {
	if err := textrows.Check(offsets, len(codes)); err != nil {
		return fmt.Errorf("fsst: %w", err)
	}
	textrows.ClearBitmap(bitmap, textrows.Count(offsets))
	return nil
}

func (t *Table) matchStart(bitmap, codes []byte, offsets []uint32, needle []byte, whole bool) error {
	if err := startSearch(bitmap, codes, offsets); err != nil {
		return err
	}
	padded := append(slices.Clip(needle), make([]byte, MaxSymbolLen)...)
	// Most rows are ruled out by their first code.
	var ruledOut [256]bool
	for code := range t.len {
		ruledOut[code] = !t.symbol(code).agrees(padded)
	}
	for row := range textrows.Count(offsets) {
		from, to := offsets[row], offsets[row+1]
		if from < to && ruledOut[codes[from]] {
			continue
		}
		match, err := t.rowStartsWith(codes[from:to], padded, whole)
		if err != nil {
			return err
		}
		if match {
			textrows.SetBit(bitmap, row)
		}
	}
	return nil
}

// agrees reports whether s and a padded needle are equal as far as both go.
func (s symbol) agrees(padded []byte) bool {
	return (s.word^binary.LittleEndian.Uint64(padded))&lowBytes(min(s.len, len(padded)-MaxSymbolLen)) == 0
}

func (t *Table) rowStartsWith(codes, padded []byte, whole bool) (match bool, err error) {
	for len(codes) > 0 {
		var index int
		if index, codes, err = t.next(codes); err != nil {
			return false, err
		}
		s := t.symbol(index)
		if !s.agrees(padded) {
			return false, nil
		}
		if s.len > len(padded)-MaxSymbolLen {
			return !whole, nil
		}
		padded = padded[s.len:]
	}
	return len(padded) == MaxSymbolLen, nil
}

// Contains marks the rows whose text contains needle.
func (t *Table) Contains(bitmap, codes []byte, offsets []uint32, needle []byte) error {
	if len(needle) == 0 {
		return t.HasPrefix(bitmap, codes, offsets, nil)
	}
	if err := startSearch(bitmap, codes, offsets); err != nil || len(offsets) == 0 {
		return err
	}
	codes = codes[:offsets[len(offsets)-1]]
	s := t.newScanner(needle)
	var text []byte
	// The scan ignores the boundaries of rows, whose loops would each end in a
	// mispredicted branch. A hit may therefore span rows, and needs a second look.
	for row := 0; ; row++ {
		hit := int(offsets[row]) + s.scan(codes[offsets[row]:])
		if hit == len(codes) {
			return nil
		}
		row += textrows.Find(offsets[row:], uint32(hit))
		rowCodes := codes[offsets[row]:offsets[row+1]]
		stop := s.scan(rowCodes)
		if stop == len(rowCodes) {
			continue
		}
		if _, _, err := t.next(rowCodes[stop:]); err != nil {
			return err
		}
		if len(needle) > textrows.MaxNeedle {
			text = slices.Grow(text[:0], MaxSymbolLen*len(rowCodes))
			n, _, err := t.Decode(text[:cap(text)], rowCodes)
			if err != nil {
				return err
			}
			if !bytes.Contains(text[:n], needle) {
				continue
			}
		}
		textrows.SetBit(bitmap, row)
	}
}

type scanner struct {
	steps   [tableIndexes]textrows.Step
	symbols int
	goal    textrows.State
}

func (t *Table) newScanner(needle []byte) *scanner {
	n := textrows.NewNeedle(needle)
	s := &scanner{symbols: t.len, goal: n.Goal()}
	var text [MaxSymbolLen]byte
	for index := range s.steps {
		binary.LittleEndian.PutUint64(text[:], t.words[index])
		s.steps[index] = n.Step(text[:t.info[index].len()])
	}
	return s
}

// scan returns the index of the first code that reaches the goal or is invalid,
// or else len(codes). For a literal it is the index of the escape.
func (s *scanner) scan(codes []byte) int {
	state, symbols, goal := textrows.Start, s.symbols, s.goal
	for i := 0; i < len(codes); i++ {
		code := int(codes[i])
		if code < symbols {
			state = state.Next(s.steps[code])
			if state.Reached(goal) {
				return i
			}
			continue
		}
		if code != escape || i+1 == len(codes) {
			return i
		}
		state = state.Next(s.steps[literal+int(codes[i+1])])
		if state.Reached(goal) {
			return i
		}
		i++
	}
	return len(codes)
}
