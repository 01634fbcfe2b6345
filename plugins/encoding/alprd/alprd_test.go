package alprd_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/nodetest"
	"github.com/vortex/vortex/plugins/encoding/alprd"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestPlugin(t *testing.T) { plugintest.Run(t, alprd.Plugin()) }

func TestRealsLoseTheirCommonTopBits(t *testing.T) {
	const n = 20_480
	tree := nodetest.Compress(t, array.FromSlice(nodetest.Generate(n, func(_ int, rng *rand.Rand) float64 { return rng.NormFloat64() })))
	require.EqualValues(t, "vortex.alprd", tree.ID)
	require.Less(t, tree.Size(), n*58/8)
}

func TestBadDictionariesAreCorrupt(t *testing.T) {
	node := func(declared int, code uint8) *wire.Tree {
		return &wire.Tree{
			ID: "vortex.alprd", Metadata: wire.Message{}.Count(1, 16).Count(2, declared).Uints(3, []uint64{0x3fc0}),
			Children: []*wire.Tree{nodetest.Numbers(t, code), nodetest.Numbers[uint32](t, 0)},
		}
	}
	nodetest.RequireHolds(t, node(1, 0), array.FromSlice([]float32{1.5}))
	require.ErrorIs(t, nodetest.Failure(t, node(2, 0), dtype.F32.DType(), 1), format.ErrCorrupt)
	require.ErrorIs(t, nodetest.Failure(t, node(1, 1), dtype.F32.DType(), 1), format.ErrCorrupt)
}
