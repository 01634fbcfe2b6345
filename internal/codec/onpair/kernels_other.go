//go:build !amd64 || purego

package onpair

func (t *paddedTokens) decode(dst []byte, codes []uint16, limit int) (read, written int) {
	return t.decodeGo(dst, codes, limit)
}

func (m *matcher) advance(cursors []cursor, text []byte, codes []uint16, ends []uint32) int {
	return m.advanceGo(cursors, text, codes, ends)
}

func (f *Finder) mark(marks []byte, codes []uint16, from int) { f.markGo(marks, codes, from) }

func (s *sieve) mark(marks []byte, codes []uint16) { s.markGo(marks, codes) }
