package like

import (
	"slices"
	"unicode/utf8"
)

// search finds characters and underscores by the shift-and method: bit i of its state says
// that the first i+1 of them match the text just read.
type search struct {
	length int
	// Each mask has a bit for the places at which a character may stand.
	ascii  [utf8.RuneSelf][]uint64
	others map[rune][]uint64
	absent []uint64
}

func newSearch(runes []rune) *search {
	s := &search{length: len(runes), others: map[rune][]uint64{}, absent: make([]uint64, (len(runes)+63)/64)}
	for i, r := range runes {
		if r == anyRune {
			s.absent[i/64] |= 1 << (i % 64)
		}
	}
	for i, r := range runes {
		if r == anyRune {
			continue
		}
		if s.others[r] == nil {
			s.others[r] = slices.Clone(s.absent)
		}
		s.others[r][i/64] |= 1 << (i % 64)
	}
	for r := range s.ascii {
		s.ascii[r] = s.mask(rune(r))
	}
	return s
}

func (s *search) mask(r rune) []uint64 {
	if mask, ok := s.others[r]; ok {
		return mask
	}
	return s.absent
}

// after returns the text that follows the first match.
func (s *search) after(text []byte) ([]byte, bool) {
	var room [MaxSearched / 64]uint64
	state, goal := room[:len(s.absent)], uint64(1)<<((s.length-1)%64)
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		var mask []uint64
		if text = text[size:]; r < utf8.RuneSelf {
			mask = s.ascii[r]
		} else {
			mask = s.mask(r)
		}
		carry := uint64(1)
		for i, word := range state {
			state[i], carry = (word<<1|carry)&mask[i], word>>63
		}
		if state[len(state)-1]&goal != 0 {
			return text, true
		}
	}
	return nil, false
}
