// Package onpair implements OnPair, a string codec that replaces substrings
// with 16-bit indexes, or codes, into a dictionary of tokens.
//
// A stored dictionary is its tokens end to end, then padding, with one more
// offset than tokens. The reference refuses a dictionary unless:
//
//   - it has 1 to 65,536 tokens, each of 1 to 16 bytes, the first at offset 0;
//   - 16 bytes can be read from the start of the last token.
//
// It decodes any such dictionary, but it tests equality by encoding the
// constant and comparing codes. That silently gives wrong answers unless:
//
//   - the tokens are distinct and sorted bytewise;
//   - all 256 single bytes are tokens;
//   - each row is parsed greedily: every code is the longest token that is a
//     prefix of the rest of the row.
//
// An [Encoder] keeps all five rules. A [Dict] demands the first two and does
// not rely on the others. The code width is not stored: codes are an ordinary
// integer array, which bit-packing narrows.
package onpair

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
)

const (
	// MaxTokenLen is the length of the longest token.
	MaxTokenLen = 16
	// MaxTokens is the size of the largest dictionary.
	MaxTokens = 1 << 16
)

// A Dict decodes and searches codes. It is safe for concurrent use.
type Dict struct {
	bytes   []byte
	offsets []uint32
	// asciiTokens is the number of tokens before the first that is not ASCII.
	// A sorted dictionary of ASCII text has all that the text uses among them.
	asciiTokens int
	padded      atomic.Pointer[paddedTokens]
}

// NewDict checks a stored dictionary. The result shares both slices, which must
// not change afterwards.
func NewDict(bytes []byte, offsets []uint32) (*Dict, error) {
	n := len(offsets) - 1
	if n < 1 || n > MaxTokens {
		return nil, fmt.Errorf("onpair: dictionary has %d tokens, not 1 to %d", max(n, 0), MaxTokens)
	}
	if offsets[0] != 0 {
		return nil, errors.New("onpair: dictionary offsets do not start at 0")
	}
	var start uint32
	for i, end := range offsets[1:] {
		if end-start-1 >= MaxTokenLen {
			return nil, fmt.Errorf("onpair: token %d has %d bytes, not 1 to %d", i, int64(end)-int64(start), MaxTokenLen)
		}
		start = end
	}
	if need := int(offsets[n-1]) + MaxTokenLen; len(bytes) < need {
		return nil, fmt.Errorf("onpair: dictionary has %d bytes, but needs %d with its padding", len(bytes), need)
	}
	return newDict(bytes, offsets), nil
}

func newDict(bytes []byte, offsets []uint32) *Dict {
	d := &Dict{bytes: bytes, offsets: offsets}
	ascii := asciiPrefixLen(bytes[:offsets[d.Len()]])
	d.asciiTokens, _ = slices.BinarySearch(offsets[1:], uint32(ascii)+1)
	return d
}

func asciiPrefixLen(b []byte) int {
	rest := b
	for len(rest) >= 8 && binary.LittleEndian.Uint64(rest)&0x8080808080808080 == 0 {
		rest = rest[8:]
	}
	for len(rest) > 0 && rest[0] < 0x80 {
		rest = rest[1:]
	}
	return len(b) - len(rest)
}

// Len returns the number of tokens.
func (d *Dict) Len() int { return len(d.offsets) - 1 }

// Bytes returns the tokens and their padding, as stored. It is read-only.
func (d *Dict) Bytes() []byte { return d.bytes }

// Offsets returns the Len()+1 boundaries of the tokens. It is read-only.
func (d *Dict) Offsets() []uint32 { return d.offsets }

func (d *Dict) token(code int) []byte { return d.bytes[d.offsets[code]:d.offsets[code+1]] }

func (d *Dict) codeError(code uint16) error {
	return fmt.Errorf("onpair: code %d is outside a dictionary of %d tokens", code, d.Len())
}
