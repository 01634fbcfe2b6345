package runend_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/nodetest"
	"github.com/vortex/vortex/plugins/encoding/runend"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestPlugin(t *testing.T) {
	many := nodetest.Generate(9000, func(row int, _ *rand.Rand) int16 { return int16(row * row / 70_000 * 3) })
	_, err := plugintest.Check(t.Context(), runend.Plugin(), plugintest.Options{
		Samples: []array.Array{array.FromSlice(many)},
		Stored:  []plugintest.Stored{sliced(t, text(t, "a"), text(t, "a value that is not inline")), sliced(t, list(t, 1, 2), list(t))},
	})
	require.NoError(t, err)
}

func text(t *testing.T, s string) scalar.Scalar {
	v, err := scalar.UTF8(s)
	require.NoError(t, err)
	return v
}

func list(t *testing.T, items ...int32) scalar.Scalar {
	var values []scalar.Scalar
	for _, item := range items {
		values = append(values, scalar.Of(item))
	}
	v, err := scalar.Composite(dtype.List(dtype.I32.DType()), values...)
	require.NoError(t, err)
	return v
}

func node(offset int, ends []uint16, endsTree, values *wire.Tree) *wire.Tree {
	return &wire.Tree{
		ID: "vortex.runend", Metadata: wire.Message{}.PType(1, dtype.U16.DType()).Count(2, len(ends)).Count(3, offset),
		Children: []*wire.Tree{endsTree, values},
	}
}

// sliced returns runs of a, null and b that start and end inside a run.
func sliced(t *testing.T, a, b scalar.Scalar) plugintest.Stored {
	dt, ends := a.DType().AsNullable(), []uint16{5, 7, 20}
	null := scalar.Null(dt)
	values, err := builder.FromScalars(nodetest.Exec(t), dt, a, null, b)
	require.NoError(t, err)
	want, err := builder.FromScalars(nodetest.Exec(t), dt, a, a, null, null, b, b, b)
	require.NoError(t, err)
	return plugintest.Stored{Tree: node(3, ends, nodetest.Numbers(t, ends...), nodetest.Plain(t, values)), Want: want}
}

func TestBadEndsAreCorrupt(t *testing.T) {
	for name, ends := range map[string][]uint16{"too short": {2, 4, 9}, "out of order": {6, 4, 10}} {
		tree := node(0, ends, nodetest.Numbers(t, ends...), nodetest.Numbers[int8](t, 1, 2, 3))
		require.ErrorIs(t, nodetest.Failure(t, tree, dtype.I8.DType(), 10), format.ErrCorrupt, name)
	}
}

// One end is out of order, far from the row that is taken, and so is never seen.
func TestTakingARowDecodesFewEnds(t *testing.T) {
	ends := nodetest.Generate(20_000, func(run int, _ *rand.Rand) uint16 { return uint16(3*run + 3) })
	values := nodetest.Numbers(t, ends...)
	ends = slices.Clone(ends)
	ends[100] = 0
	tree := node(0, ends, nodetest.Numbers(t, ends...), values)
	got, err := array.ScalarAt(nodetest.Exec(t), nodetest.Read(t, tree, dtype.U16.DType(), 60_000), 45_001)
	require.NoError(t, err)
	require.EqualValues(t, 45_003, got.Bits())
	require.ErrorIs(t, nodetest.Failure(t, tree, dtype.U16.DType(), 60_000), format.ErrCorrupt)
}

func TestEvenRunsTakeNoSpace(t *testing.T) {
	values := nodetest.Generate(10_000, func(row int, _ *rand.Rand) int64 { return int64(row+1) / 3 })
	require.Equal(t, "runend(sequence sequence)", nodetest.Shape(nodetest.Compress(t, array.FromSlice(values))))
}
