// Package guard gives tests buffers that border on unreadable memory, so that code
// which strays past one crashes. Where memory cannot be mapped they are ordinary buffers.
package guard

import "testing"

// Bytes returns n zero bytes that end at a guard page and live until the test ends.
func Bytes(tb testing.TB, n int) []byte {
	tb.Helper()
	pages := fenced(tb, n)
	return pages[len(pages)-n:]
}

// Copy returns a copy of b that ends at a guard page.
func Copy(tb testing.TB, b []byte) []byte {
	tb.Helper()
	guarded := Bytes(tb, len(b))
	copy(guarded, b)
	return guarded
}

// CopyAtStart returns a copy of b that starts right after a guard page.
func CopyAtStart(tb testing.TB, b []byte) []byte {
	tb.Helper()
	guarded := fenced(tb, len(b))[:len(b):len(b)]
	copy(guarded, b)
	return guarded
}
