package abi

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/internal/foreign"
	"github.com/vortex/vortex/plugins/internal/trial"
)

func TestEveryDTypeCrossesOver(t *testing.T) {
	r := plugins.Default()
	Seeded(t, 300, func(t *testing.T, rng *rand.Rand) {
		x, dt := Exec(t), RandomDType(rng, 3)
		a := FromScalars(t, dt, RandomValues(rng, dt, 40))
		a = array.Select(a, RandomRows(rng, a.Len()))
		var w Writer
		require.NoError(t, w.Input(x, &foreign.Input{Scheme: "s", Values: a}))
		message := slices.Concat(w.Pieces()...)
		reader := NewReader(message)
		got := reader.Input(x, r)
		require.NoError(t, reader.End())
		RequireSame(t, a, got.Values)

		for range 30 {
			x, damaged := array.NewExec(t.Context(), trial.Limits()), NewReader(Mutate(rng, message))
			if in := damaged.Input(x, r); damaged.End() == nil {
				require.NoError(t, trial.Exercise(x, in.Values))
			}
		}
	})
}

func TestTheNumbersOfKindsAreThoseOfTheManual(t *testing.T) {
	for want, dt := range map[int]dtype.DType{
		1: dtype.Bool(), 2: dtype.U8.DType(), 6: dtype.I8.DType(), 12: dtype.F64.DType(), 14: dtype.UTF8(), 17: dtype.List(dtype.Null()), 21: dtype.Variant(),
	} {
		var w Writer
		w.dtype(dt)
		assert.Equal(t, want, NewReader(NewReader(slices.Concat(w.Pieces()...)).Bytes()).Int(), dt)
	}
}
