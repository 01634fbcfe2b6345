//go:build !amd64 || purego

package fsst

func (t *Table) decodeWide(dst, codes []byte) (read, written int, flags info) {
	return t.decodeWideGo(dst, codes)
}

func (e *Encoder) advance(cursors []cursor, text, sparse []byte, ends *[blockRows]uint32) int {
	return e.advanceGo(cursors, text, sparse, ends)
}
