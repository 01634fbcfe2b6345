package onpair

import (
	"cmp"
	"encoding/binary"
	"math/bits"
)

// A token is a dictionary entry in training. Its bytes are a big-endian
// 128-bit number padded with zeros, so numeric order is bytewise order.
type token struct {
	hi, lo uint64
	len    int
}

func singleByte(b int) token { return token{hi: uint64(b) << 56, len: 1} }

// concat returns t followed by u, which together must fit in a token.
func (t token) concat(u token) token {
	shift := uint(8 * t.len)
	// Shifts of 64 or more, wrapped ones included, give zero.
	return token{
		hi:  t.hi | u.hi>>shift,
		lo:  t.lo | u.lo>>shift | u.hi<<(64-shift) | u.hi>>(shift-64),
		len: t.len + u.len,
	}
}

func (t token) compare(u token) int {
	switch {
	case t.hi != u.hi:
		return cmp.Compare(t.hi, u.hi)
	case t.lo != u.lo:
		return cmp.Compare(t.lo, u.lo)
	}
	return t.len - u.len
}

func (t token) commonPrefixLen(u token) int {
	same := bits.LeadingZeros64(t.hi ^ u.hi)
	if same == 64 {
		same += bits.LeadingZeros64(t.lo ^ u.lo)
	}
	return min(same/8, t.len, u.len)
}

// put writes MaxTokenLen bytes: the token and its padding.
func (t token) put(dst []byte) {
	binary.BigEndian.PutUint64(dst, t.hi)
	binary.BigEndian.PutUint64(dst[8:], t.lo)
}

// dictOf lays sorted tokens out as they are stored.
func dictOf(tokens []token) *Dict {
	offsets := make([]uint32, len(tokens)+1)
	for i, t := range tokens {
		offsets[i+1] = offsets[i] + uint32(t.len)
	}
	bytes := make([]byte, offsets[len(tokens)-1]+MaxTokenLen)
	for i, t := range tokens {
		t.put(bytes[offsets[i]:])
	}
	return newDict(bytes, offsets)
}
