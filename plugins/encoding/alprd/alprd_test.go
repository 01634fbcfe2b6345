package alprd_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/test/nodetest"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/encoding/alprd"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestPlugin(t *testing.T) { plugintest.Run(t, alprd.Plugin()) }

func TestRealsLoseTheirCommonTopBits(t *testing.T) {
	const n = 20_480
	tree := nodetest.Compress(t, array.FromSlice(nodetest.Generate(n, func(_ int, rng *rand.Rand) float64 { return rng.NormFloat64() })))
	require.EqualValues(t, "vortex.alprd", tree.ID)
	require.Less(t, tree.Size(), n*58/8)
}

func TestBadDictionariesAreCorrupt(t *testing.T) {
	node := func(declared int, code uint8) *wire.Tree {
		return &wire.Tree{
			ID: "vortex.alprd", Metadata: wire.Message{}.Count(1, 16).Count(2, declared).Uints(3, []uint64{0x3fc0}),
			Children: []*wire.Tree{nodetest.Numbers(t, code), nodetest.Numbers[uint32](t, 0)},
		}
	}
	nodetest.RequireHolds(t, node(1, 0), array.FromSlice([]float32{1.5}))
	require.ErrorIs(t, nodetest.Failure(t, node(2, 0), dtype.F32.DType(), 1), format.ErrCorrupt)
	require.ErrorIs(t, nodetest.Failure(t, node(1, 1), dtype.F32.DType(), 1), format.ErrCorrupt)
}

func TestLongArraysDecodeInParts(t *testing.T) {
	values := nodetest.Generate(200_000, func(_ int, rng *rand.Rand) float32 { return float32(rng.NormFloat64()) })
	valid := array.PackBools(nodetest.Generate(len(values), func(_ int, rng *rand.Rand) bool { return rng.IntN(9) > 0 }))
	want := Must(array.NewFixed(dtype.F32.DType().AsNullable(), kernel.Bytes(values), array.ValidWhere(valid)))
	tree := nodetest.Compress(t, want)
	require.EqualValues(t, "vortex.alprd", tree.ID)
	a, rows := Must(wire.Read(Exec(t), plugins.Default(), tree, want.DType(), want.Len())), array.Range(777, 199_001)
	RequireSame(t, array.Select(want, rows), array.Select(a, rows))

	pieces := make([]byte, 4*rows.Len())
	validity := Must(array.DecodeInto(Exec(t), a, rows, array.Sink{Each: func(at int, values []byte) error {
		copy(pieces[4*at:], values)
		return nil
	}}))
	RequireSame(t, array.Select(want, rows), Must(array.NewFixed(want.DType(), pieces, validity)))
}
