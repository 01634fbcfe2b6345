package zigzag_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/nodetest"
	"github.com/vortex/vortex/plugins/encoding/zigzag"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestPlugin(t *testing.T) { plugintest.Run(t, zigzag.Plugin()) }

func TestStoredForm(t *testing.T) {
	tree := &wire.Tree{ID: "vortex.zigzag", Children: []*wire.Tree{nodetest.Numbers[uint8](t, 0, 1, 2, 254, 255)}}
	nodetest.RequireHolds(t, tree, array.FromSlice([]int8{0, -1, 1, 127, -128}))
	require.ErrorIs(t, nodetest.Failure(t, tree, dtype.U8.DType(), 5), format.ErrCorrupt)
}

func TestChosenForOutliersOnBothSides(t *testing.T) {
	values := nodetest.Generate(20_480, func(row int, rng *rand.Rand) int64 {
		if row%100 == 0 {
			return rng.Int64N(1<<40) - 1<<39
		}
		return rng.Int64N(4000) - 2000
	})
	require.Equal(t, "zigzag(bitpacked(sequence primitive))", nodetest.Shape(nodetest.Compress(t, array.FromSlice(values))))
}
