package onpair

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/vortex/vortex/internal/codec/textrows"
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
