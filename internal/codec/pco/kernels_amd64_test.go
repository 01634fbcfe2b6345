//go:build !purego

package pco

import "testing"

func TestWithoutAVX512(t *testing.T) {
	had := useAVX512
	useAVX512 = false
	t.Cleanup(func() { useAVX512 = had })
	t.Run("kernels", TestReadKernelsMatchTheirTwins)
	t.Run("goldens", TestDecodesWhatTheCrateWrote)
}
