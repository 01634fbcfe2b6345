package onpair

import (
	"errors"

	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/support/pool"
)

// ErrShortBuffer reports codes that decode to more than the buffer holds.
var ErrShortBuffer = errors.New("onpair: codes decode to more bytes than expected")

// Decode writes the text of codes to dst and returns its length. If ascii is
// true the text is all ASCII; if not, it may be anything.
//
// A dst of exactly the decoded length will do. Any more of it may be
// overwritten, and MaxTokenLen spare bytes speed up the last few codes.
func (d *Dict) Decode(dst []byte, codes []uint16) (n int, ascii bool, err error) {
	// The bound on codes doubles as the test for ASCII, until a code fails it.
	limit := d.asciiTokens
	ascii = true
	for {
		read, written := d.decodeWide(dst[n:], codes, limit)
		codes, n = codes[read:], n+written
		if len(codes) == 0 {
			return n, ascii, nil
		}
		code := int(codes[0])
		if code >= d.Len() {
			return 0, false, d.codeError(codes[0])
		}
		if code >= limit {
			limit, ascii = d.Len(), false
		}
		token := d.token(code)
		if len(token) > len(dst)-n {
			return 0, false, ErrShortBuffer
		}
		codes, n = codes[1:], n+copy(dst[n:], token)
	}
}

// DecodedLen returns the length of the text of codes.
func (d *Dict) DecodedLen(codes []uint16) (int64, error) {
	var n int64
	for _, code := range codes {
		if int(code) >= d.Len() {
			return 0, d.codeError(code)
		}
		n += int64(d.offsets[int(code)+1] - d.offsets[code])
	}
	return n, nil
}

// decodeWide copies MaxTokenLen bytes for each code and advances by the token's length.
// It stops at a code that is not below limit, or where dst has no room for such a copy.
func (d *Dict) decodeWide(dst []byte, codes []uint16, limit int) (read, written int) {
	if padded := d.padded.Load(); padded != nil {
		return padded.decode(dst, codes, limit)
	}
	bytes, offsets := d.bytes, d.offsets[:limit+1]
	for i, code := range codes {
		if int(code)+1 >= len(offsets) || written > len(dst)-MaxTokenLen {
			return i, written
		}
		start, end := int(offsets[code]), int(offsets[int(code)+1])
		token := [MaxTokenLen]byte(bytes[start : start+MaxTokenLen : start+MaxTokenLen])
		*(*[MaxTokenLen]byte)(dst[written : written+MaxTokenLen : written+MaxTokenLen]) = token
		written += end - start
	}
	return len(codes), written
}

// paddedTokens has the tokens at a fixed stride, which spares decoding a dependent and unaligned load for each code.
type paddedTokens struct {
	tokens  [][MaxTokenLen]byte
	lengths []uint8
}

// Expect says that about so many codes will be decoded. If they are many, it prepares to decode them sooner.
func (d *Dict) Expect(codes int) {
	if codes < 2*d.Len() || d.padded.Load() != nil {
		return
	}
	t := &paddedTokens{kernel.Cast[[MaxTokenLen]byte](pool.Get(MaxTokenLen * d.Len())), make([]uint8, d.Len())}
	for code, start := range d.offsets[:d.Len()] {
		t.tokens[code], t.lengths[code] = [MaxTokenLen]byte(d.bytes[start:]), uint8(d.offsets[code+1]-start)
	}
	d.padded.Store(t)
}

// decodeGo is [Dict.decodeWide].
func (t *paddedTokens) decodeGo(dst []byte, codes []uint16, limit int) (read, written int) {
	tokens, lengths := t.tokens[:limit], t.lengths[:limit]
	for i, code := range codes {
		if int(code) >= len(tokens) || written > len(dst)-MaxTokenLen {
			return i, written
		}
		token := tokens[code]
		*(*[MaxTokenLen]byte)(dst[written : written+MaxTokenLen : written+MaxTokenLen]) = token
		written += int(lengths[code])
	}
	return len(codes), written
}
