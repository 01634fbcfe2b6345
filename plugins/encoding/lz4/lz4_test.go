package lz4_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/test/treetest"
	"github.com/vortex/vortex/plugins/encoding/lz4"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestConformance(t *testing.T) {
	longerThanABlock := strings.Repeat("0123456789", 20_000)
	plugintest.Run(t, lz4.Plugin(), treetest.Strings(t, dtype.Binary().AsNullable(), "a", longerThanABlock, treetest.Null, "b"))
}

func TestOffByDefault(t *testing.T) {
	require.False(t, treetest.Target(t).Permits("vortexgo.lz4"))
	require.True(t, treetest.Target(t, "lz4").Permits("vortexgo.lz4"))
}

func TestTakeInflatesOneBlock(t *testing.T) {
	want := treetest.Prose(t, 1, 20_000)
	tree := treetest.Encode(t, "lz4", want, nil)
	require.Greater(t, len(tree.Buffers), 4)
	for _, b := range tree.Buffers[1:] {
		clear(b.Bytes)
	}
	a := treetest.Read(t, tree, want.DType(), want.Len())
	treetest.RequireRows(t, want, a, array.Range(5, 9))
	treetest.RequireCorrupt(t, a, array.All(a))
}
