package alp_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/nodetest"
	"github.com/vortex/vortex/plugins/encoding/alp"
	"github.com/vortex/vortex/plugins/plugintest"
)

func prices(n int) []float64 {
	return nodetest.Generate(n, func(_ int, rng *rand.Rand) float64 { return float64(rng.IntN(100_000)) / 100 })
}

func TestPlugin(t *testing.T) {
	values := prices(3000)
	copy(values[1000:], []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), math.Pi, 1e300, -1 << 63, 1 << 63})
	plugintest.Run(t, alp.Plugin(), nodetest.Nullable(t, values, 3, 1001))
}

func TestPricesTakeTheBitsOfTheirCents(t *testing.T) {
	const n = 20_480
	tree := nodetest.Compress(t, array.FromSlice(prices(n)))
	require.EqualValues(t, "vortex.alp", tree.ID)
	require.Less(t, tree.Size(), n*17/8+500)
}

func TestRareLongerFractionsAreFound(t *testing.T) {
	const n = 20_480
	values := nodetest.Generate(n, func(_ int, rng *rand.Rand) float64 {
		if rng.IntN(12) == 0 {
			return float64(rng.IntN(500_000)) / 10
		}
		return float64(rng.IntN(50_000))
	})
	require.Less(t, nodetest.Compress(t, array.FromSlice(values)).Size(), n*19/8+500)
}

func TestFloat32RoundsAfterEachStep(t *testing.T) {
	integers := nodetest.Generate(500, func(_ int, rng *rand.Rand) int32 { return rng.Int32() })
	want := make([]float32, len(integers))
	for i, v := range integers {
		want[i] = float32(float32(v)*1e3) * 1e-7
	}
	tree := &wire.Tree{ID: "vortex.alp", Metadata: wire.Message{}.Count(1, 7).Count(2, 3), Children: []*wire.Tree{nodetest.Numbers(t, integers...)}}
	nodetest.RequireHolds(t, tree, array.FromSlice(want))
	tree.Metadata = wire.Message{}.Count(1, 11)
	require.ErrorIs(t, nodetest.Failure(t, tree, dtype.F32.DType(), len(want)), format.ErrCorrupt)
}
