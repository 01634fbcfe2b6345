package rle_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/nodetest"
	"github.com/vortex/vortex/plugins/encoding/rle"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestPlugin(t *testing.T) { plugintest.Run(t, rle.Plugin()) }

// node has two blocks, each with two values, whose starts count from 10 as a slice's may.
func node(t *testing.T, codes array.Array) *wire.Tree {
	return &wire.Tree{
		ID:       "fastlanes.rle",
		Metadata: wire.Message{}.Count(1, 4).Count(2, 2048).Count(4, 2).Count(6, 1022),
		Children: []*wire.Tree{nodetest.Numbers[int32](t, 5, 6, 7, 8), nodetest.Plain(t, codes), nodetest.Numbers[uint8](t, 10, 12)},
	}
}

func TestOffset(t *testing.T) {
	codes := make([]uint8, 2048)
	codes[1023], codes[1025] = 1, 1
	nodetest.RequireHolds(t, node(t, array.FromSlice(codes)), array.FromSlice([]int32{5, 6, 7, 8}))
}

func TestCodePastItsBlockIsCorruptUnlessNull(t *testing.T) {
	codes := make([]uint8, 2048)
	codes[1023] = 2
	require.ErrorIs(t, nodetest.Failure(t, node(t, array.FromSlice(codes)), dtype.I32.DType(), 4), format.ErrCorrupt)
	nodetest.RequireHolds(t, node(t, nodetest.Nullable(t, codes, 1023)), nodetest.Nullable(t, []int32{5, 0, 7, 7}, 1))
}
