package onpair_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/compressor"
	"github.com/vortex/vortex/internal/test/treetest"
	"github.com/vortex/vortex/plugins/encoding/onpair"
	"github.com/vortex/vortex/plugins/plugintest"
)

// stored returns two rows over the tokens "on" and "pair", with codes of any type.
func stored[T dtype.Number](t *testing.T, padding int, codes ...T) *wire.Tree {
	return &wire.Tree{
		ID:       "vortex.onpair",
		Metadata: wire.Message{}.Count(3, 2).Count(4, len(codes)).PType(6, dtype.PTypeOf[T]().DType()),
		Buffers:  []wire.Buffer{{Bytes: append([]byte("onpair"), make([]byte, padding)...)}},
		Children: []*wire.Tree{
			treetest.Numbers[uint8](t, 0, 2, 6), treetest.Numbers(t, codes...),
			treetest.Numbers[uint8](t, 0, 2, 3), treetest.Numbers[uint8](t, 6, 2),
		},
	}
}

func TestConformance(t *testing.T) {
	want := treetest.Strings(t, dtype.UTF8(), "onpair", "on")
	_, err := plugintest.Check(t.Context(), onpair.Plugin(), plugintest.Options{
		Samples: []array.Array{treetest.Prose(t, 1, 20_000)},
		Stored:  []plugintest.Stored{{Tree: stored[uint8](t, 12, 0, 1, 0), Want: want}, {Tree: stored[int64](t, 12, 0, 1, 0), Want: want}},
	})
	require.NoError(t, err)
}

// Rows with millions of codes between them are selected, not decoded whole.
func TestRowsFarApart(t *testing.T) {
	noise := make([]byte, 7<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, size := range []int{10, 200_000} {
		want := treetest.Strings(t, dtype.Binary(), string(noise[:size]), string(noise), "last")
		a := treetest.Read(t, treetest.Encode(t, "onpair", want, nil), want.DType(), want.Len())
		treetest.RequireRows(t, want, a, array.Where(0, array.PackBools([]bool{true, false, true})))
	}
}

func TestDamagedValues(t *testing.T) {
	for name, tree := range map[string]*wire.Tree{
		"short padding":   stored[uint16](t, 11, 0, 1, 0),
		"undefined code":  stored[uint16](t, 12, 0, 1, 2),
		"code that wraps": stored[uint32](t, 12, 0, 1, 1<<16),
		"wrong length":    stored[uint16](t, 12, 0, 1, 1),
	} {
		t.Run(name, func(t *testing.T) {
			treetest.RequireCorrupt(t, treetest.Read(t, tree, dtype.UTF8(), 2), array.Range(0, 2))
		})
	}
}

func TestDictionaryIsKeptUntilTheTextDrifts(t *testing.T) {
	memory := compressor.Memory{}
	tokens := func(a array.Array) []byte { return treetest.Encode(t, "onpair", a, memory).Buffers[0].Bytes }
	prose := treetest.Prose(t, 1, 40_000)
	half := func(start int) array.Array { return array.Select(prose, array.Range(start, start+20_000)) }
	first := tokens(half(0))
	require.Equal(t, first, tokens(half(20_000)))

	urls := make([]string, 20_000)
	for i := range urls {
		urls[i] = fmt.Sprint("HTTP://EXAMPLE.ORG/", i*i)
	}
	require.NotEqual(t, first, tokens(treetest.Strings(t, dtype.UTF8(), urls...)))
}
