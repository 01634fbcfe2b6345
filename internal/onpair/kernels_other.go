//go:build !amd64 || purego

package onpair

import "github.com/vortex/vortex/internal/fsst/textrows"

func decodeWide(dst []byte, codes []uint16, bytes []byte, offsets []uint32) (read, written int) {
	return decodeWideGo(dst, codes, bytes, offsets)
}

func (m *matcher) advance(cursors []cursor, text []byte, codes []uint16, ends []uint32) int {
	return m.advanceGo(cursors, text, codes, ends)
}

func scan(steps []textrows.Step, codes []uint16, goal textrows.State) int {
	return scanGo(steps, codes, goal)
}
