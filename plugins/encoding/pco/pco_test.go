package pco_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/file/compressor"
	"github.com/vortex/vortex/internal/test/treetest"
	"github.com/vortex/vortex/plugins/encoding/pco"
	"github.com/vortex/vortex/plugins/plugintest"
)

func squares(n int) array.Array {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(i % 1000 * (i % 1000))
	}
	return array.FromSlice(values)
}

// withNulls makes every seventh row null, so that pages do not start on round rows.
func withNulls(t *testing.T, a array.Array) array.Array {
	valid := make([]bool, a.Len())
	for i := range valid {
		valid[i] = i%7 != 0
	}
	a, err := array.WithNulls(treetest.Exec(t), a, true, array.ValidWhere(array.PackBools(valid)))
	require.NoError(t, err)
	return a
}

func TestConformance(t *testing.T) {
	const severalChunks = 320_000
	plugintest.Run(t, pco.Plugin(), withNulls(t, squares(severalChunks)))
}

func TestOnlyTheNeededPagesAreDecoded(t *testing.T) {
	want := withNulls(t, squares(30_000))
	tree := treetest.Encode(t, "pco", want, nil)
	const secondPage = 2
	tree.Buffers[secondPage].Bytes = nil
	a := treetest.Read(t, tree, want.DType(), want.Len())
	around, err := array.Positions([]int{1, 9000, 20_000, 29_999})
	require.NoError(t, err)
	treetest.RequireRows(t, want, a, around)
	treetest.RequireCorrupt(t, a, array.Range(12_000, 12_001))
}

func TestValuesMustMatchValidRows(t *testing.T) {
	want := withNulls(t, squares(100))
	tree := treetest.Encode(t, "pco", want, nil)
	tree.Children = nil
	treetest.RequireCorrupt(t, treetest.Read(t, tree, want.DType(), want.Len()), array.Range(0, 1))
}

func TestBytesAreNotWritten(t *testing.T) {
	accepts := pco.Plugin().Schemes[0].Accepts
	require.False(t, accepts(dtype.U8.DType()) || accepts(dtype.I8.DType()))
}

func TestNeedsAnEditionWhoseReadersTakeIt(t *testing.T) {
	for edition, want := range map[string]bool{"core2025.06.0": false, "core2025.10.0": true} {
		tree, err := compressor.New(treetest.Target(t, edition), true).Compress(treetest.Exec(t), squares(1000), compressor.Options{})
		require.NoError(t, err)
		require.Equal(t, want, tree.ID == "vortex.pco", edition)
	}
}
