package describe_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/describe"
	"github.com/vortex/vortex/format/array"
	. "github.com/vortex/vortex/internal/test/testkit"
)

func of(t *testing.T, batches ...array.Array) *describe.Description {
	d, err := describe.Table(t.Context(), batches[0].DType(), func(yield func(array.Array, error) bool) {
		for i := 0; i < len(batches) && yield(batches[i], nil); i++ {
			continue
		}
	})
	require.NoError(t, err)
	return d
}

func TestDistinctIsExactAndThenClose(t *testing.T) {
	for distinct, within := range map[int]float64{1: 0, 16384: 0, 300_000: 0.04} {
		values := make([]int64, 2*distinct)
		for i := range values {
			values[i] = int64(i%distinct) - 5
		}
		c := of(t, array.FromSlice(values[:distinct/2]), array.FromSlice(values[distinct/2:])).Columns[0]
		assert.InEpsilon(t, distinct, c.Distinct, within)
		assert.Equal(t, []int64{-5, int64(distinct) - 6}, []int64{c.Min.Int(), c.Max.Int()})
	}
}

func TestEveryDTypeIsDescribedHoweverItIsCut(t *testing.T) {
	Seeded(t, 40, func(t *testing.T, r *rand.Rand) {
		table := RandomTable(t, r, 50)
		whole := of(t, table)
		parts := of(t, array.Select(table, array.Range(0, 20)), array.Select(table, array.Range(20, 50)))
		assert.Equal(t, whole.String(), parts.String())
		for _, c := range whole.Columns {
			_, err := c.MarshalJSON()
			require.NoError(t, err)
			assert.LessOrEqual(t, c.Nulls+c.Distinct, int64(50))
		}
	})
}
