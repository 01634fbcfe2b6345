package dict_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/nodetest"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins/encoding/dict"
	"github.com/vortex/vortex/plugins/plugintest"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

func TestPlugin(t *testing.T) { plugintest.Run(t, dict.Plugin()) }

func node(t *testing.T, codes, values array.Array) *wire.Tree {
	return &wire.Tree{
		ID:       "vortex.dict",
		Metadata: wire.Message{}.Count(1, values.Len()).PType(2, codes.DType()).Bool(3, codes.DType().Nullable()),
		Children: []*wire.Tree{nodetest.Plain(t, codes), nodetest.Plain(t, values)},
	}
}

func TestNullsInCodesOrValues(t *testing.T) {
	tree := node(t, nodetest.Nullable(t, []uint8{2, 200, 1, 0}, 1), nodetest.Nullable(t, []int32{10, 0, 30}, 1))
	nodetest.RequireHolds(t, tree, nodetest.Nullable(t, []int32{30, 0, 0, 10}, 1, 2))
}

func TestACodeOutOfRangeIsCorrupt(t *testing.T) {
	for _, codes := range []array.Array{array.FromSlice([]uint8{0, 2}), array.FromSlice([]int16{0, -1})} {
		tree := node(t, codes, array.FromSlice([]int32{10, 20}))
		require.ErrorIs(t, nodetest.Failure(t, tree, dtype.I32.DType(), 2), format.ErrCorrupt)
	}
}

func TestFloatsAreKeyedByTheirBits(t *testing.T) {
	kinds := []float64{0, math.Copysign(0, -1), math.NaN(), math.Float64frombits(0x7ff8000000000123), math.Pi}
	values := nodetest.Generate(5000, func(_ int, r *rand.Rand) float64 { return OneOf(r, kinds...) })
	assert.EqualValues(t, "vortex.dict", nodetest.Compress(t, array.FromSlice(values)).ID)
}

func TestChosenForTextThatRepeatsOnlyFarApart(t *testing.T) {
	const distinct = 6000
	names := nodetest.Generate(distinct, func(_ int, r *rand.Rand) string { return fmt.Sprintf("%x", r.Uint64()) })
	values := nodetest.Generate(8*distinct, func(row int, _ *rand.Rand) string { return names[row%distinct] })
	assert.EqualValues(t, "vortex.dict", nodetest.Compress(t, Must(writer.Column(t.Context(), values))).ID)
}

// tested counts the predicates that reach it.
type tested struct {
	array.Array
	count *int
}

func (a tested) Match(*array.Exec, array.Rows, *array.Predicate) (array.Bitmap, bool, error) {
	*a.count++
	return array.Bitmap{}, false, nil
}

func TestValuesAreTestedOnceForAllBatches(t *testing.T) {
	count := 0
	values := dict.NewValues(tested{array.FromSlice([]int32{10, 20, 30}), &count})
	ends := array.In(scalar.Of[int32](10), scalar.Of[int32](30))
	for range 3 {
		a := Must(dict.New(array.FromSlice([]uint8{0, 1, 2, 2}), values))
		assert.Equal(t, 3, Must(compute.Match(Exec(t), a, array.All(a), ends)).Count())
	}
	assert.Equal(t, 1, count)
}

func TestTheSchemeTakesNoValues(t *testing.T) {
	empty := array.FromSlice([]int32{})
	RequireSame(t, empty, Must(dict.Plugin().Schemes[0].Encode(Exec(t), &registry.Input{Array: empty})))
}
