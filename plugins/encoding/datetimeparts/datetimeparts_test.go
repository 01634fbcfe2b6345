package datetimeparts_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/nodetest"
	"github.com/vortex/vortex/plugins/encoding/datetimeparts"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/plugins/plugintest"
)

func micros(t *testing.T, values []int64) array.Array {
	dt, err := temporal.Timestamp(temporal.Microseconds, "")
	require.NoError(t, err)
	a, err := array.TrustedWrap(dt, array.FromSlice(values))
	require.NoError(t, err)
	return a
}

func wholeSeconds(t *testing.T, from int64) array.Array {
	return micros(t, nodetest.Generate(5000, func(_ int, rng *rand.Rand) int64 { return (from + rng.Int64N(1e8)) * 1e6 }))
}

func TestPlugin(t *testing.T) { plugintest.Run(t, datetimeparts.Plugin(), wholeSeconds(t, -5e7)) }

func TestPartsComeInAnyIntegerType(t *testing.T) {
	tree := &wire.Tree{
		ID:       "vortex.datetimeparts",
		Metadata: wire.Message{}.PType(1, dtype.I8.DType()).PType(2, dtype.U16.DType()).PType(3, dtype.U8.DType()),
		Children: []*wire.Tree{nodetest.Numbers[int8](t, -1), nodetest.Numbers[uint16](t, 60_000), nodetest.Numbers[uint8](t, 200)},
	}
	nodetest.RequireHolds(t, tree, micros(t, []int64{(60_000-86_400)*1e6 + 200}))
}

func TestEarlyReadersGetNoNegativeSeconds(t *testing.T) {
	require.EqualValues(t, "vortex.datetimeparts", nodetest.Compress(t, wholeSeconds(t, -5e7)).ID)
	require.EqualValues(t, "vortex.datetimeparts", nodetest.Compress(t, wholeSeconds(t, 0), "core2025.05.0").ID)
	require.EqualValues(t, "vortex.ext", nodetest.Compress(t, wholeSeconds(t, -5e7), "core2025.05.0").ID)
}
