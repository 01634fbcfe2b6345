package frame_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/nodetest"
	"github.com/vortex/vortex/plugins/encoding/frame"
	"github.com/vortex/vortex/plugins/plugintest"
	"github.com/vortex/vortex/registry"
)

func TestPlugin(t *testing.T) { plugintest.Run(t, frame.Plugin(), array.FromSlice(offsets(5000))) }

func offsets(n int) []uint32 {
	var sum uint32
	return nodetest.Generate(n, func(_ int, rng *rand.Rand) uint32 {
		sum += rng.Uint32N(28)
		return sum
	})
}

// outliers returns values near 70,000, but for one in a hundred, which lie from least upwards.
func outliers(least int64) []int64 {
	return nodetest.Generate(20_480, func(row int, rng *rand.Rand) int64 {
		if row%100 == 0 {
			return least + rng.Int64N(1<<40)
		}
		return 70_000 + rng.Int64N(3000)
	})
}

func TestGreatValuesBecomePatches(t *testing.T) {
	tree := nodetest.Compress(t, array.FromSlice(outliers(70_000)))
	require.EqualValues(t, "fastlanes.for", tree.ID)
	require.Len(t, tree.Children[0].Buffers[0].Bytes, 20_480*12/8)
}

func TestEarlyReadersGetNoPatchesUnderASignedFrame(t *testing.T) {
	tree := nodetest.Compress(t, array.FromSlice(outliers(70_000)), "core2025.05.0")
	require.NotEqualValues(t, "fastlanes.for", tree.ID)
}

// Rust Vortex filters on the distances, and loses the rows of any that wrap.
func TestBaseIsNeverAboveAValue(t *testing.T) {
	values := outliers(70_000)
	values[5000] = 3
	forced := frame.Plugin().Schemes[0]
	a, err := forced.Encode(nodetest.Exec(t), &registry.Input{Array: array.FromSlice(values)})
	require.NoError(t, err)
	base, err := wire.DecodeScalar(nodetest.Plain(t, a).Metadata, dtype.I64.DType())
	require.NoError(t, err)
	require.LessOrEqual(t, base.Int(), int64(3))
}

func TestOffsetsAreCutIntoPieces(t *testing.T) {
	const n = 100_000
	tree := nodetest.Compress(t, array.FromSlice(offsets(n)))
	require.EqualValues(t, "vortex.chunked", tree.ID)
	require.Less(t, tree.Size(), n*17/8, "one frame takes 21 bits for a value")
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
