package delta_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/nodetest"
	"github.com/vortex/vortex/plugins/encoding/delta"
	"github.com/vortex/vortex/plugins/plugintest"
	"github.com/vortex/vortex/registry"
)

func TestPlugin(t *testing.T) { plugintest.Run(t, delta.Plugin()) }

func TestUnpaddedBlockOfEarlyReleases(t *testing.T) {
	tree := &wire.Tree{
		ID: "fastlanes.delta", Metadata: wire.Message{}.Count(1, 4).Count(2, 1),
		Children: []*wire.Tree{nodetest.Numbers[uint32](t, 10), nodetest.Numbers[uint32](t, 0, 1, 2, 3)},
	}
	nodetest.RequireHolds(t, tree, array.FromSlice([]uint32{11, 13, 16}))
}

func TestNeedsItsEdition(t *testing.T) {
	var sum uint64
	rising := array.FromSlice(nodetest.Generate(20_000, func(_ int, rng *rand.Rand) uint64 {
		sum += 1 + rng.Uint64N(7)
		return sum
	}))
	require.NotContains(t, nodetest.Shape(nodetest.Compress(t, rising)), "delta")
	require.EqualValues(t, "fastlanes.delta", nodetest.Compress(t, rising, "preview2026.08.0").ID)
}

func TestValidityIsDeclared(t *testing.T) {
	p, x := delta.Plugin(), nodetest.Exec(t)
	a, err := p.Schemes[0].Encode(x, &registry.Input{Array: nodetest.Nullable(t, []int8{1, 2, 3}, 1)})
	require.NoError(t, err)
	parts, err := p.Writers[0].Write(x, a)
	require.NoError(t, err)
	require.True(t, wire.ParseFields(parts.Metadata).Bool(3))
}
