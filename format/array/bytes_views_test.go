package array_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	. "github.com/vortex/vortex/internal/test/testkit"
)

func TestViewsWithOneBadByteAnywhereAreRefused(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var text []byte
		offsets := []uint32{0}
		for range 1 + r.IntN(700) {
			text = append(text, strings.Repeat("a", 1+r.IntN(30))...)
			offsets = append(offsets, uint32(len(text)))
		}
		viewsOf := func(text []byte) error {
			a := Must(array.NewBytes(Exec(t), dtype.Binary(), text, offsets, array.Validity{}))
			views := slices.Collect(slices.Chunk(a.Views(), array.ViewLen))
			for range r.IntN(20) {
				i, j := r.IntN(len(views)), r.IntN(len(views))
				views[i], views[j] = views[j], views[i]
			}
			_, err := array.NewBytesFromViews(Exec(t), dtype.UTF8(), slices.Concat(views...), a.Buffers(), array.Validity{})
			return err
		}
		require.NoError(t, viewsOf(text))
		text[r.IntN(len(text))] = 0xff
		require.ErrorContains(t, viewsOf(text), "UTF-8")
	}
}
