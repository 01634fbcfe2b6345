package onpair

import "errors"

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
		read, written := decodeWide(dst[n:], codes, d.bytes, d.offsets[:limit+1])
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

// decodeWideGo copies MaxTokenLen bytes for each code and advances by the
// token's length. It stops at a code that offsets do not cover, or where dst
// has no room for such a copy.
func decodeWideGo(dst []byte, codes []uint16, bytes []byte, offsets []uint32) (read, written int) {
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
