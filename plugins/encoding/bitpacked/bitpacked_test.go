package bitpacked_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/nodetest"
	"github.com/vortex/vortex/plugins/encoding/bitpacked"
	"github.com/vortex/vortex/plugins/plugintest"
	"github.com/vortex/vortex/registry"
)

func TestPlugin(t *testing.T) { plugintest.Run(t, bitpacked.Plugin()) }

func outliers(n int) []uint32 {
	return nodetest.Generate(n, func(row int, rng *rand.Rand) uint32 {
		if row%40 == 7 {
			return rng.Uint32()
		}
		return rng.Uint32N(500)
	})
}

func TestOutliersBecomePatches(t *testing.T) {
	tree := nodetest.Compress(t, array.FromSlice(outliers(50_000)))
	require.EqualValues(t, "fastlanes.bitpacked", tree.ID)
	require.EqualValues(t, 9, wire.ParseFields(tree.Metadata).Uint(1))
	require.Len(t, tree.Children, 2)
	require.Equal(t, 4, tree.Buffers[0].Align)
}

// The node is a slice from row 100, with more patches than an index keeps decoded.
func TestOffsetsAndBlockOffsets(t *testing.T) {
	const skip, patchOffset = 100, 5000
	values := outliers(44 * 1024)
	packed, err := bitpacked.Pack(nodetest.Exec(t), array.FromSlice(values), 0, 9)
	require.NoError(t, err)
	var positions, exceptions []uint32
	for row, v := range values[skip:] {
		if v >= 512 {
			positions, exceptions = append(positions, uint32(row+patchOffset)), append(exceptions, v)
		}
	}
	tree := nodetest.Plain(t, packed)
	tree.Metadata = wire.Message{}.Count(1, 9).Count(2, skip).Bytes(3, wire.Message{}.Count(1, len(positions)).
		Count(2, patchOffset).PType(3, dtype.U32.DType()).Count(4, 1).PType(5, dtype.U8.DType()))
	want := nodetest.Nullable(t, values[skip:], 3)
	tree.Children = []*wire.Tree{
		nodetest.Numbers(t, positions...), nodetest.Numbers(t, exceptions...), nodetest.Numbers[uint8](t, 0), nodetest.Plain(t, want).Children[0],
	}
	_, err = plugintest.Check(t.Context(), registry.Plugin{Name: "reader", Readers: bitpacked.Plugin().Readers},
		plugintest.Options{Stored: []plugintest.Stored{{Tree: tree, Want: want}}})
	require.NoError(t, err)
}

func TestBadPatchesAreCorrupt(t *testing.T) {
	for name, positions := range map[string][]uint8{"past the end": {1, 10}, "out of order": {5, 1}} {
		tree := &wire.Tree{
			ID: "fastlanes.bitpacked", Buffers: []wire.Buffer{{}}, Metadata: wire.Message{}.Bytes(3, wire.Message{}.Count(1, 2)),
			Children: []*wire.Tree{nodetest.Numbers(t, positions...), nodetest.Numbers[uint8](t, 7, 8)},
		}
		require.ErrorIs(t, nodetest.Failure(t, tree, dtype.U8.DType(), 10), format.ErrCorrupt, name)
	}
}
