package expr_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
	. "github.com/vortex/vortex/internal/test/testkit"
)

func TestPruneWalksAndAndOr(t *testing.T) {
	const far = 1 << 39
	kept := map[string]array.Rows{"small": array.Range(2, 5), "x": array.Range(far, far+2), "price": array.Range(4, far+1)}
	for text, want := range map[string][]int{
		"small = 1 OR x = 2":                 {2, 3, 4, far, far + 1},
		"(small = 1 OR x = 2) AND price > 0": {4, far},
		"small = 1 AND x = 2":                nil,
		"small = 1 AND (x = 2 OR ok)":        {2, 3, 4},
		"small = 1 AND FALSE":                nil,
	} {
		f := Must(expr.Bind(Must(expr.Parse(text)), table(t).DType()))
		left := Must(f.Prune(array.Range(0, 1<<40), func(c *expr.Condition, rows array.Rows) (array.Rows, error) {
			assert.Contains(t, f.Conditions(), c)
			if only, ok := kept[c.Path().Name]; ok {
				return rows.Clip(only.Bounds()), nil
			}
			return rows, nil
		}))
		assert.Equal(t, want, slices.Collect(left.All()), text)
	}
}
