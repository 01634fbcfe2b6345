package zstd_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/klauspost/compress/dict"
	kzstd "github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/compressor"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/test/treetest"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/encoding/zstd"
	"github.com/vortex/vortex/plugins/plugintest"
)

// stored returns a node with a frame for each of contents. A count of 0 is left out.
func stored(t *testing.T, dictionary []byte, count int, contents ...[]byte) *wire.Tree {
	tree, opts := &wire.Tree{ID: "vortex.zstd"}, []kzstd.EOption{kzstd.WithEncoderLevel(kzstd.SpeedFastest)}
	if dictionary != nil {
		tree.Metadata, tree.Buffers = wire.Message{}.Count(1, len(dictionary)), []wire.Buffer{{Bytes: dictionary}}
		opts = append(opts, kzstd.WithEncoderDict(dictionary))
	}
	e, err := kzstd.NewWriter(nil, opts...)
	require.NoError(t, err)
	for _, content := range contents {
		tree.Metadata = wire.Message(tree.Metadata).Bytes(2, wire.Message{}.Count(1, len(content)).Count(2, count))
		tree.Buffers = append(tree.Buffers, wire.Buffer{Bytes: e.EncodeAll(content, nil)})
	}
	return tree
}

func prefixed(values ...string) (content []byte) {
	for _, v := range values {
		content = append(binary.LittleEndian.AppendUint32(content, uint32(len(v))), v...)
	}
	return content
}

func TestConformance(t *testing.T) {
	var samples [][]byte
	var phrases []string
	for i := range 200 {
		phrases = append(phrases, fmt.Sprint("a phrase that every frame repeats, and then the number ", i*i*i))
		samples = append(samples, prefixed(phrases[i]))
	}
	dictionary, err := dict.BuildZstdDict(samples, dict.Options{MaxDictSize: 1024, HashBytes: 4, ZstdDictID: 7})
	require.NoError(t, err)
	numbers := []int16{1, -2, 3, -4, 5, -6}
	report, err := plugintest.Check(t.Context(), zstd.Plugin(), plugintest.Options{
		Samples: []array.Array{treetest.Prose(t, 1, 40_000)},
		Stored: []plugintest.Stored{
			{Tree: stored(t, nil, 0, kernel.Bytes(numbers[:4]), kernel.Bytes(numbers[4:])), Want: array.FromSlice(numbers)},
			{Tree: stored(t, nil, 0, prefixed("a", "", "bc")), Want: treetest.Strings(t, dtype.UTF8(), "a", "", "bc")},
			{Tree: stored(t, dictionary, 1, samples...), Want: treetest.Strings(t, dtype.UTF8(), phrases...)},
		},
	})
	require.NoError(t, err)
	require.Empty(t, report.Unread)
}

func TestOnlyTheNeededFramesAreInflated(t *testing.T) {
	tree := stored(t, nil, 1, prefixed("a"), prefixed("b", "too many"), prefixed("c"), prefixed("\xff"))
	a := treetest.Read(t, tree, dtype.UTF8(), 4)
	sound, err := array.Positions([]int{0, 2})
	require.NoError(t, err)
	treetest.RequireRows(t, treetest.Strings(t, dtype.UTF8(), "a", "", "c"), a, sound)
	treetest.RequireCorrupt(t, a, array.Range(1, 2))
	treetest.RequireCorrupt(t, a, array.Range(3, 4))
}

func TestLargeFrameIsInflatedOnceAndLimited(t *testing.T) {
	const n = 1 << 20
	tree := stored(t, nil, n, make([]byte, 8*n))
	a := treetest.Read(t, tree, dtype.I64.DType(), n)
	_, err := array.ScalarAt(array.NewExec(t.Context(), format.Limits{MaxInflatedBytes: n}), a, 0)
	require.ErrorIs(t, err, format.ErrLimit)
	require.ErrorContains(t, err, "MaxInflatedBytes")

	zeros := builder.NewConstant(scalar.Of[int64](0), n)
	treetest.RequireRows(t, zeros, a, array.Range(0, 3))
	clear(tree.Buffers[0].Bytes)
	treetest.RequireRows(t, zeros, a, array.Range(n-3, n))
}

func TestFrameCannotOutgrowItsClaim(t *testing.T) {
	tree := stored(t, nil, 1, make([]byte, 1<<20))
	tree.Metadata = wire.Message{}.Bytes(2, wire.Message{}.Count(1, 8))
	treetest.RequireCorrupt(t, treetest.Read(t, tree, dtype.I64.DType(), 1), array.Range(0, 1))
}

func TestTextNeedsAnEditionWhoseReadersTakeIt(t *testing.T) {
	a := treetest.Strings(t, dtype.UTF8(), strings.Repeat("long and dull ", 1000), "short")
	for edition, want := range map[string]bool{"core2025.06.0": false, "core2025.10.0": true} {
		tree, err := compressor.New(treetest.Target(t, edition), true).Compress(treetest.Exec(t), a, compressor.Options{})
		require.NoError(t, err)
		require.Equal(t, want, tree.ID == "vortex.zstd", edition)
	}
}

func TestBuffersDoNotNest(t *testing.T) {
	tree := &wire.Tree{ID: "vortex.zstd_buffers", Metadata: wire.Message{}.Bytes(1, []byte("vortex.zstd_buffers"))}
	_, err := wire.Read(treetest.Exec(t), plugins.Default(), tree, dtype.UTF8(), 0)
	require.ErrorContains(t, err, "another of its kind")
}
