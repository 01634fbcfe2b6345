//go:build !purego

package onpair

import (
	"github.com/vortex/vortex/internal/codec/textrows"
	"github.com/vortex/vortex/internal/kernel/tier"
)

//go:generate go run -C ../../kernel/_generate ./onpair -out ../../codec/onpair/asm_amd64.s

func (t *paddedTokens) decode(dst []byte, codes []uint16, limit int) (read, written int) {
	if tier.Current >= tier.AVX2 && len(codes) >= 8 && limit > 0 {
		read, written = decodeGroups(dst, codes, t.tokens, t.lengths[:limit])
	}
	r, w := t.decodeGo(dst[written:], codes[read:], limit)
	return read + r, written + w
}

func (m *matcher) advance(cursors []cursor, text []byte, codes []uint16, ends []uint32) int {
	if tier.Current < tier.AVX2 {
		return m.advanceGo(cursors, text, codes, ends)
	}
	for level, descend := range [...]func(*edgeTable, []cursor, []byte){descend8, descend4, descend2, descend1} {
		if t := &m.levels[level]; !t.empty {
			descend(t, cursors, text)
		}
	}
	return emit(m.best, cursors, text, codes, ends)
}

func (f *Finder) mark(marks []byte, codes []uint16, from int) {
	if half := (len(codes) - from) / 16 * 8; tier.Current >= tier.AVX2 && half > 0 {
		markHalves(marks[:half/4], f.steps, codes[from:from+2*half], f.goal, f.stateAfter(codes[:from]), f.stateAfter(codes[:from+half]))
		marks, from = marks[half/4:], from+2*half
	}
	f.markGo(marks, codes, from)
}

func (s *sieve) mark(marks []byte, codes []uint16) {
	done := 0
	if tier.Current >= tier.AVX2 && len(codes) >= 32 {
		done = len(codes) &^ 31
		markPassing(marks[:done/8], &s.groups, codes[:done])
	}
	s.markGo(marks[done/8:], codes[done:])
}

// markPassing is sieve.markGo for some multiple of 32 codes.
//
//go:noescape
func markPassing(marks []byte, groups *[4][16]uint8, codes []uint16)

// markHalves is Finder.markGo for some sixteens of codes. Each step waits for the
// one before it, so the two halves go side by side, from the given states.
//
//go:noescape
func markHalves(marks []byte, steps []textrows.Step, codes []uint16, goal, first, second textrows.State)

// decodeGroups is paddedTokens.decodeGo for whole groups of 8 codes. It needs a token.
//
//go:noescape
func decodeGroups(dst []byte, codes []uint16, tokens [][MaxTokenLen]byte, lengths []uint8) (read, written int)

// These are edgeTable.descend for each stride. They need a cursor.

//go:noescape
func descend8(t *edgeTable, cursors []cursor, text []byte)

//go:noescape
func descend4(t *edgeTable, cursors []cursor, text []byte)

//go:noescape
func descend2(t *edgeTable, cursors []cursor, text []byte)

//go:noescape
func descend1(t *edgeTable, cursors []cursor, text []byte)

// emit is the last loop of matcher.advanceGo. It needs a cursor.
//
//go:noescape
func emit(best []match, cursors []cursor, text []byte, codes []uint16, ends []uint32) int
