//go:build unix

package guard

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// fenced returns at least n bytes between two guard pages.
func fenced(tb testing.TB, n int) []byte {
	tb.Helper()
	page := os.Getpagesize()
	size := (n/page + 1) * page
	mapped, err := unix.Mmap(-1, 0, page+size+page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, unix.Munmap(mapped)) })
	inner := mapped[page : page+size : page+size]
	require.NoError(tb, unix.Mprotect(inner, unix.PROT_READ|unix.PROT_WRITE))
	return inner
}
