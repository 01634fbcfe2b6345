package fsst_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/treetest"
	"github.com/vortex/vortex/plugins/encoding/fsst"
	"github.com/vortex/vortex/plugins/plugintest"
)

// threeBuffers returns the newer form, with the symbols "hello" and " ". Empty metadata means u8 children.
func threeBuffers(t *testing.T, codes []byte, lengths, offsets []uint8) *wire.Tree {
	return &wire.Tree{
		ID:       "vortex.fsst",
		Buffers:  []wire.Buffer{{Bytes: []byte("hello\x00\x00\x00 \x00\x00\x00\x00\x00\x00\x00")}, {Bytes: []byte{5, 1}}, {Bytes: codes}},
		Children: []*wire.Tree{treetest.Numbers(t, lengths...), treetest.Numbers(t, offsets...)},
	}
}

func TestConformance(t *testing.T) {
	stored := plugintest.Stored{
		Tree: threeBuffers(t, []byte{9, 0, 1, 0, 255, '!'}, []uint8{11, 0, 1}, []uint8{1, 4, 4, 6}),
		Want: treetest.Strings(t, dtype.UTF8(), "hello hello", "", "!"),
	}
	_, err := plugintest.Check(t.Context(), fsst.Plugin(), plugintest.Options{Stored: []plugintest.Stored{stored}})
	require.NoError(t, err)
}

func TestWritesTheFormThatOldReadersKnow(t *testing.T) {
	for _, a := range []array.Array{treetest.Prose(t, 1, 500), treetest.Strings(t, dtype.UTF8().AsNullable(), "", treetest.Null)} {
		tree := treetest.Encode(t, "fsst", a, nil)
		require.Len(t, tree.Buffers, 2)
		require.Equal(t, 8, tree.Buffers[0].Align)
		require.NotEmpty(t, tree.Buffers[1].Bytes, "a table with no symbols")
		require.EqualValues(t, "vortex.varbin", tree.Children[0].ID)
	}
}

func TestDamagedValues(t *testing.T) {
	for name, tree := range map[string]*wire.Tree{
		"undefined code": threeBuffers(t, []byte{0, 7}, []uint8{5, 1}, []uint8{0, 1, 2}),
		"last escape":    threeBuffers(t, []byte{0, 255}, []uint8{5, 1}, []uint8{0, 1, 2}),
		"wrong length":   threeBuffers(t, []byte{0, 0}, []uint8{5, 4}, []uint8{0, 1, 2}),
		"not UTF-8":      threeBuffers(t, []byte{0, 255, 0xc3}, []uint8{5, 1}, []uint8{0, 1, 3}),
	} {
		t.Run(name, func(t *testing.T) {
			a := treetest.Read(t, tree, dtype.UTF8(), 2)
			treetest.RequireRows(t, treetest.Strings(t, dtype.UTF8(), "hello"), a, array.Range(0, 1))
			treetest.RequireCorrupt(t, a, array.All(a))
		})
	}
}
