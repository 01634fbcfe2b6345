package textrows_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/codec/textrows"
	"github.com/vortex/vortex/internal/test/texttest"
)

func TestFind(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		c := texttest.Random(r)
		for row := range c.Len() {
			if from, to := c.Offsets[row], c.Offsets[row+1]; from < to {
				require.Equal(t, row, textrows.Find(c.Offsets, from))
				require.Equal(t, row, textrows.Find(c.Offsets, to-1))
			}
		}
	}
}

func TestSampleIsSmallAndFromTheRows(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	var s textrows.Sample
	for seed := range uint64(200) {
		c, size := texttest.Random(r), 1+r.IntN(4000)
		s.Draw(c.Data, c.Offsets, size, seed)
		require.LessOrEqual(t, len(s.Data), 2*size+512)
		require.Equal(t, len(c.Text()) == 0, len(s.Data) == 0)
		require.Equal(t, len(s.Data), textrows.Size(s.Offsets))
		sample := texttest.Column(s)
		for i := range sample.Len() {
			require.NotEmpty(t, sample.Row(i))
			require.True(t, bytes.Contains(c.Text(), sample.Row(i)))
		}
	}
}
