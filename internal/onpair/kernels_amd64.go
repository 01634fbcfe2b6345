//go:build !purego

package onpair

import (
	"github.com/vortex/vortex/internal/fsst/textrows"
	"github.com/vortex/vortex/internal/kernel/tier"
)

//go:generate go run -C _generate . -out ../asm_amd64.s

func decodeWide(dst []byte, codes []uint16, bytes []byte, offsets []uint32) (read, written int) {
	if tier.Current >= tier.AVX2 && len(codes) >= 8 && len(offsets) > 1 {
		read, written = decodeGroups(dst, codes, bytes, offsets)
	}
	r, w := decodeWideGo(dst[written:], codes[read:], bytes, offsets)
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

func scan(steps []textrows.Step, codes []uint16, goal textrows.State) int {
	if tier.Current < tier.AVX2 {
		return scanGo(steps, codes, goal)
	}
	return scanCodes(steps, codes, goal)
}

// scanCodes is scanGo.
//
//go:noescape
func scanCodes(steps []textrows.Step, codes []uint16, goal textrows.State) int

// decodeGroups is decodeWideGo for whole groups of 8 codes. It needs a token.
//
//go:noescape
func decodeGroups(dst []byte, codes []uint16, bytes []byte, offsets []uint32) (read, written int)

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
