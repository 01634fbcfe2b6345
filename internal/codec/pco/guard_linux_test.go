package pco

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// guarded returns n bytes that end where unreadable memory starts, so that a load past them faults.
func guarded(t *testing.T, n int) []byte {
	page := os.Getpagesize()
	end := (n + page - 1) / page * page
	memory, err := unix.Mmap(-1, 0, end+page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, unix.Munmap(memory)) })
	require.NoError(t, unix.Mprotect(memory[end:], unix.PROT_NONE))
	return memory[end-n : end : end]
}
