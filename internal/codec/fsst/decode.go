package fsst

import (
	"encoding/binary"
	"errors"
)

// ErrShortBuffer reports codes that decode to more than the buffer holds.
var ErrShortBuffer = errors.New("fsst: codes decode to more bytes than expected")

var (
	errUndefinedCode = errors.New("fsst: a code is outside the symbol table")
	errLastEscape    = errors.New("fsst: codes end with an escape")
)

// Decode writes the text of codes to dst, and returns its length and whether it
// is all ASCII.
//
// A dst of exactly the decoded length will do. Any more of it may be
// overwritten, and MaxSymbolLen spare bytes speed up the last few codes.
func (t *Table) Decode(dst, codes []byte) (n int, ascii bool, err error) {
	read, n, flags := t.decodeWide(dst, codes)
	for codes = codes[read:]; len(codes) > 0; {
		var index int
		if index, codes, err = t.next(codes); err != nil {
			return 0, false, err
		}
		s := t.symbol(index)
		if s.len > len(dst)-n {
			return 0, false, ErrShortBuffer
		}
		for i := range s.len {
			dst[n+i] = byte(s.word >> (8 * i))
		}
		n, flags = n+s.len, flags|t.info[index]
	}
	if flags&undefined != 0 {
		return 0, false, errUndefinedCode
	}
	return n, flags&notASCII == 0, nil
}

// DecodedLen returns the length of the text of codes.
func (t *Table) DecodedLen(codes []byte) (n int64, err error) {
	for len(codes) > 0 {
		var index int
		if index, codes, err = t.next(codes); err != nil {
			return 0, err
		}
		n += int64(t.info[index].len())
	}
	return n, nil
}

// next returns the table index of the first symbol or literal, and the codes after it.
func (t *Table) next(codes []byte) (index int, rest []byte, err error) {
	switch code := int(codes[0]); {
	case code < t.len:
		return code, codes[1:], nil
	case code != escape:
		return 0, nil, errUndefinedCode
	case len(codes) == 1:
		return 0, nil, errLastEscape
	}
	return literal + int(codes[1]), codes[2:], nil
}

// decodeWideGo copies a word for each code and advances by the symbol's length,
// while dst has room for a word. It never stops between an escape and its
// literal. The flags are those of all the symbols.
func (t *Table) decodeWideGo(dst, codes []byte) (read, written int, flags info) {
	for ; read < len(codes) && written <= len(dst)-MaxSymbolLen; read++ {
		index := int(codes[read])
		if index == escape {
			if read+1 == len(codes) {
				break
			}
			read++
			index = literal + int(codes[read])
		}
		binary.LittleEndian.PutUint64(dst[written:written+8:written+8], t.words[index])
		written += t.info[index].len()
		flags |= t.info[index]
	}
	return read, written, flags
}
