package exttype_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/bridge/arrowconv"
	"github.com/vortex/vortex/internal/test/arrowtest"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/encoding/dict"
)

// samples returns three rows, the second null, of each extension type.
func samples(t *testing.T, x *array.Exec) (found []*array.Wrapper) {
	for _, c := range arrowtest.Cases() {
		if dt := must(arrowconv.DType(plugins.Default(), c.Field)); dt.Kind() == dtype.KindExtension {
			found = append(found, must(arrowconv.Import(x, c.Record(t).Column(0), dt)).(*array.Wrapper))
		}
	}
	require.NotEmpty(t, found)
	return found
}

// structures returns the rows of a sample in each structural encoding.
func structures(x *array.Exec, a array.Array) map[string]array.Array {
	dt := a.DType()
	row := func(i int) array.Array { return builder.NewConstant(must(array.ScalarAt(x, a, i)), 1) }
	reversed := must(compute.Take(x, a, array.FromSlice([]uint8{2, 1, 0})))
	filled := must(compute.FillNull(x, a, must(array.ScalarAt(x, a, 0))))
	return map[string]array.Array{
		"constants": must(builder.NewChunked(dt, row(0), row(1), row(2))),
		"chunked":   must(builder.NewChunked(dt, array.Select(a, array.Range(0, 1)), array.Select(a, array.Range(1, 3)))),
		"masked":    must(array.NewMasked(filled, must(array.DecodeValidity(x, a, array.All(a))).AsArray())),
		"dict":      must(dict.New(array.FromSlice([]uint8{2, 1, 0}), dict.NewValues(reversed))),
	}
}

// answers runs each operation on a, and records its result or its refusal.
func answers(x *array.Exec, a, plain array.Array) map[string]string {
	values := func(a array.Array, err error) string {
		if err != nil {
			return "refused"
		}
		return fmt.Sprint(must(array.Scalars(x, a)))
	}
	out := map[string]string{
		"values":  values(a, nil),
		"take":    values(compute.Take(x, a, array.FromSlice([]int8{2, 2, 1, 0}))),
		"concat":  values(builder.Concat(x, a.DType(), a, plain)),
		"compare": values(compute.Compare(x, a, plain)),
		"storage": values(compute.Cast(x, a, a.DType().Storage())),
		"nulls":   fmt.Sprint(must(array.DecodeValidity(x, a, array.All(a))).NullCount()),
		"minmax":  "refused",
		"sum":     "refused",
	}
	if lo, hi, err := compute.MinMax(x, a); err == nil {
		out["minmax"] = fmt.Sprint([]scalar.Scalar{lo, hi})
	}
	if sum, err := compute.Sum(x, a); err == nil {
		out["sum"] = sum.String()
	}
	return out
}

func TestOneAnswerWhereverTheWrapperSits(t *testing.T) {
	x := array.NewExec(t.Context(), format.Limits{})
	for _, plain := range samples(t, x) {
		dt, want := plain.DType(), answers(x, plain, plain)
		assert.Equal(t, dt.Equatable(), want["compare"] != "refused", dt)
		assert.Equal(t, dt.Ordered(), want["minmax"] != "refused", dt)
		assert.Equal(t, "refused", want["sum"], dt)
		assert.Equal(t, "refused", want["storage"], dt)
		for name, above := range structures(x, plain) {
			assert.Equal(t, want, answers(x, above, plain), "%s above %s", name, dt)
		}
		for name, below := range structures(x, plain.Storage()) {
			assert.Equal(t, want, answers(x, must(array.Wrap(x, dt, below)), plain), "%s below %s", name, dt)
		}
	}
}
