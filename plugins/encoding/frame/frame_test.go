package frame_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/nodetest"
	"github.com/vortex/vortex/plugins/encoding/frame"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestPlugin(t *testing.T) { plugintest.Run(t, frame.Plugin(), array.FromSlice(offsets(5000))) }

func offsets(n int) []uint32 {
	var sum uint32
	return nodetest.Generate(n, func(_ int, rng *rand.Rand) uint32 {
		sum += rng.Uint32N(28)
		return sum
	})
}

func twoSided() array.Array {
	return array.FromSlice(nodetest.Generate(20_480, func(row int, rng *rand.Rand) int64 {
		if row%100 == 0 {
			return rng.Int64N(1<<40) - 1<<39
		}
		return 70_000 + rng.Int64N(3000)
	}))
}

func TestFrameLeavesOutBothSides(t *testing.T) {
	tree := nodetest.Compress(t, twoSided())
	require.EqualValues(t, "fastlanes.for", tree.ID)
	require.Len(t, tree.Children[0].Buffers[0].Bytes, 20_480*12/8)
}

func TestEarlyReadersGetNoPatchesUnderASignedFrame(t *testing.T) {
	nodetest.Compress(t, twoSided(), "core2025.05.0").Walk(func(node *wire.Tree) {
		if node.ID == "fastlanes.for" {
			require.Equal(t, "for(bitpacked)", nodetest.Shape(node))
		}
	})
}

// Rust Vortex takes the distances of a sorted array to be sorted.
func TestSortedValuesKeepTheirLeastAsBase(t *testing.T) {
	values := nodetest.Generate(1024, func(row int, _ *rand.Rand) uint64 { return 1<<40 + uint64(row*row/100) })
	values[0] = 3
	nodetest.Compress(t, array.FromSlice(values)).Walk(func(node *wire.Tree) {
		if node.ID == "fastlanes.for" {
			require.Equal(t, wire.EncodeScalar(scalar.Of[uint64](3)), node.Metadata)
		}
	})
}

func TestOffsetsAreCutIntoPieces(t *testing.T) {
	const n = 100_000
	tree := nodetest.Compress(t, array.FromSlice(offsets(n)))
	require.EqualValues(t, "vortex.chunked", tree.ID)
	require.Less(t, tree.Size(), n*16/8, "one frame takes 21 bits for a value")
}

func TestShortTailIsNotPadded(t *testing.T) {
	values := nodetest.Generate(1030, func(_ int, rng *rand.Rand) uint64 { return rng.Uint64N(1 << 30) })
	require.Less(t, nodetest.Compress(t, array.FromSlice(values)).Size(), 1024*30/8+400)
}

func TestUnsignedChildOfEarlyReleases(t *testing.T) {
	tree := &wire.Tree{
		ID: "fastlanes.for", Metadata: wire.EncodeScalar(scalar.Of[int8](-100)),
		Children: []*wire.Tree{nodetest.Plain(t, builder.NewConstant(scalar.Of[uint8](200), 2))},
	}
	nodetest.RequireHolds(t, tree, array.FromSlice([]int8{100, 100}))
}
