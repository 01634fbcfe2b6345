package sparse_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/nodetest"
	"github.com/vortex/vortex/plugins/encoding/sparse"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestPlugin(t *testing.T) {
	_, err := plugintest.Check(t.Context(), sparse.Plugin(), plugintest.Options{Stored: []plugintest.Stored{lists(t)}})
	require.NoError(t, err)
}

// lists returns 200 lists, of which the first 100 are patches.
func lists(t *testing.T) plugintest.Stored {
	dt := dtype.List(dtype.I32.DType())
	rows := nodetest.Generate(200, func(row int, _ *rand.Rand) scalar.Scalar {
		v, err := scalar.Composite(dt, scalar.Of(int32(min(row, 100))), scalar.Of[int32](-1))
		require.NoError(t, err)
		return v
	})
	values, err := builder.FromScalars(nodetest.Exec(t), dt, rows[:100]...)
	require.NoError(t, err)
	want, err := builder.FromScalars(nodetest.Exec(t), dt, rows...)
	require.NoError(t, err)
	positions := nodetest.Generate(100, func(row int, _ *rand.Rand) uint8 { return uint8(row) })
	return plugintest.Stored{Want: want, Tree: &wire.Tree{
		ID: "vortex.sparse", Metadata: wire.Message{}.Bytes(1, wire.Message{}.Count(1, 100)),
		Buffers:  []wire.Buffer{{Bytes: wire.EncodeScalar(rows[100])}},
		Children: []*wire.Tree{nodetest.Numbers(t, positions...), nodetest.Plain(t, values)},
	}}
}

func TestListsDecodeInBulk(t *testing.T) {
	stored := lists(t)
	a := nodetest.Read(t, stored.Tree, stored.Want.DType(), 200)
	decoded, err := array.As[*array.List](nodetest.Exec(t), a, array.All(a))
	require.NoError(t, err)
	require.IsType(t, &builder.Chunked{}, decoded.Elements())
	require.Len(t, decoded.Elements().(*builder.Chunked).Chunks(), 2)
}

func TestFewNullsAreStoredAsPositions(t *testing.T) {
	values := nodetest.Generate(20_000, func(_ int, rng *rand.Rand) uint16 { return uint16(rng.UintN(4096)) })
	tree := nodetest.Compress(t, nodetest.Nullable(t, values, nodetest.Generate(100, func(i int, _ *rand.Rand) int { return 2 * i * i })...))
	require.Equal(t, "bitpacked(sparse(primitive constant))", nodetest.Shape(tree))
}

func TestBothZerosSurvive(t *testing.T) {
	values := slices.Repeat([]float64{math.Copysign(0, -1)}, 5000)
	values[17], values[4000] = 0, math.NaN()
	require.EqualValues(t, "vortex.sparse", nodetest.Compress(t, array.FromSlice(values)).ID)
}
