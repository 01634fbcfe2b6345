//go:build !amd64 || purego

package onpair

func decodeWide(dst []byte, codes []uint16, bytes []byte, offsets []uint32) (read, written int) {
	return decodeWideGo(dst, codes, bytes, offsets)
}

func (m *matcher) advance(cursors []cursor, text []byte, codes []uint16, ends []uint32) int {
	return m.advanceGo(cursors, text, codes, ends)
}

func (f *Finder) mark(marks []byte, codes []uint16, from int) { f.markGo(marks, codes, from) }

func (s *sieve) mark(marks []byte, codes []uint16) { s.markGo(marks, codes) }
