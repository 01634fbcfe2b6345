//go:build unix

package guard_test

import (
	"runtime/debug"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/test/guard"
)

func TestStrayAccessFaults(t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	poke := func(b []byte, i int) func() {
		return func() { *(*byte)(unsafe.Add(unsafe.Pointer(&b[0]), i)) = 1 }
	}
	atEnd, atStart := guard.Copy(t, []byte("abc")), guard.CopyAtStart(t, []byte("abc"))
	require.Equal(t, "abcabc", string(atEnd)+string(atStart))
	require.NotPanics(t, poke(atEnd, 2))
	require.Panics(t, poke(atEnd, 3))
	require.NotPanics(t, poke(atStart, 0))
	require.Panics(t, poke(atStart, -1))
}
