package decimalparts_test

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
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/test/nodetest"
	"github.com/vortex/vortex/plugins/encoding/decimalparts"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestPlugin(t *testing.T) { plugintest.Run(t, decimalparts.Plugin()) }

func decimal(t *testing.T, precision int) dtype.DType {
	dt, err := dtype.Decimal(precision, 2)
	require.NoError(t, err)
	return dt
}

func node[T dtype.Number](t *testing.T, top ...T) *wire.Tree {
	return &wire.Tree{
		ID: "vortex.decimal_byte_parts", Metadata: wire.Message{}.PType(1, dtype.PTypeOf[T]().DType()),
		Children: []*wire.Tree{nodetest.Numbers(t, top...)},
	}
}

func TestNarrowTopPartIsReused(t *testing.T) {
	top := []int16{-5, 9999}
	a := nodetest.Read(t, node(t, top...), decimal(t, 20), 2)
	step, err := array.Step(nodetest.Exec(t), a, array.All(a))
	require.NoError(t, err)
	require.IsType(t, &array.Widen{}, step)
	require.Same(t, &top[0], &array.Values[int16](step.(*array.Widen).Child().(array.Fixed))[0])
}

func TestWideTopPartBeyondThePrecisionIsCorrupt(t *testing.T) {
	require.NoError(t, nodetest.Failure(t, node[int64](t, 9999), decimal(t, 4), 1))
	require.ErrorIs(t, nodetest.Failure(t, node[int64](t, 1<<32), decimal(t, 4), 1), format.ErrCorrupt)
}

func TestLowerPartsNeedTheirEdition(t *testing.T) {
	words := nodetest.Generate(4096, func(i int, rng *rand.Rand) uint64 { return rng.Uint64() >> (i % 2 * 60) })
	a, err := array.NewDecimal(nodetest.Exec(t), decimal(t, 38), kernel.Bytes(words), 16, array.Validity{})
	require.NoError(t, err)
	require.EqualValues(t, "vortex.decimal", nodetest.Compress(t, a).ID)
	require.EqualValues(t, "vortex.decimal_byte_parts.v2", nodetest.Compress(t, a, "preview2026.11.0").ID)
}

func TestTwoLowerPartsExtendTheSign(t *testing.T) {
	tree := &wire.Tree{
		ID: "vortex.decimal_byte_parts.v2", Metadata: wire.Message{}.PType(1, dtype.I8.DType()).Uints(2, []uint64{0, 0}),
		Children: []*wire.Tree{nodetest.Numbers[int8](t, -2), nodetest.Numbers[uint8](t, 200), nodetest.Numbers[uint8](t, 7)},
	}
	got, err := array.ScalarAt(nodetest.Exec(t), nodetest.Read(t, tree, decimal(t, 50), 1), 0)
	require.NoError(t, err)
	require.Equal(t, scalar.Int256{7, 200, math.MaxUint64 - 1, math.MaxUint64}, got.Int256())
}
