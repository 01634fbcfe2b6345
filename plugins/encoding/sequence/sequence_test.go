package sequence_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/nodetest"
	"github.com/vortex/vortex/plugins/encoding/sequence"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestPlugin(t *testing.T) {
	falling := nodetest.Generate(3000, func(row int, _ *rand.Rand) int32 { return 500 - 7*int32(row) })
	plugintest.Run(t, sequence.Plugin(), array.FromSlice(falling), array.FromSlice([]uint8{3, 5, 7}))
}

func node(first, step scalar.Scalar) *wire.Tree {
	return &wire.Tree{ID: "vortex.sequence", Metadata: wire.Message{}.Bytes(1, wire.EncodeScalar(first)).Bytes(2, wire.EncodeScalar(step))}
}

func TestStepNeedNotFitTheType(t *testing.T) {
	nodetest.RequireHolds(t, node(scalar.Of[uint8](200), scalar.Of[int64](-100)), array.FromSlice([]uint8{200, 100, 0}))
	nodetest.RequireHolds(t, node(scalar.Of[int64](math.MinInt64), scalar.Of[uint64](math.MaxUint64)), array.FromSlice([]int64{math.MinInt64, math.MaxInt64}))
}

func TestBadSequencesAreCorrupt(t *testing.T) {
	require.ErrorIs(t, nodetest.Failure(t, node(scalar.Of[uint8](200), scalar.Of[uint8](30)), dtype.U8.DType(), 3), format.ErrCorrupt)
	require.ErrorIs(t, nodetest.Failure(t, node(scalar.Of(1.0), scalar.Of(1.0)), dtype.F64.DType(), 3), format.ErrCorrupt)
}

func TestShortArraysTakeAByteForAValue(t *testing.T) {
	values := nodetest.Generate(200, func(_ int, rng *rand.Rand) int64 { return 5000 + 25*rng.Int64N(250) })
	require.Equal(t, "dict(primitive sequence)", nodetest.Shape(nodetest.Compress(t, array.FromSlice(values))))
}

func TestOneValueOffTheGridIsKept(t *testing.T) {
	values := nodetest.Generate(50_000, func(_ int, rng *rand.Rand) int64 { return 600*rng.Int64N(4000) - 1200 })
	require.Equal(t, "dict(bitpacked sequence)", nodetest.Shape(nodetest.Compress(t, array.FromSlice(values))))
	values[31_337] = 601
	require.NotEqual(t, "dict(bitpacked sequence)", nodetest.Shape(nodetest.Compress(t, array.FromSlice(values))))
}

func TestEarlyReadersGetNoNullableSequence(t *testing.T) {
	a := nodetest.Nullable(t, nodetest.Generate(2000, func(row int, _ *rand.Rand) int64 { return int64(row) }))
	require.Equal(t, "sequence", nodetest.Shape(nodetest.Compress(t, a)))
	require.NotEqual(t, "sequence", nodetest.Shape(nodetest.Compress(t, a, "core2025.06.0")))
}
