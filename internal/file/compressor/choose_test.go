package compressor_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/file/compressor"
	"github.com/vortex/vortex/internal/test/nodetest"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/registry"
)

func TestAParentRulesOutSchemesByWhatTheyProduce(t *testing.T) {
	// Few and far apart, so that the dictionary wins.
	values := nodetest.Generate(2000, func(_ int, r *rand.Rand) uint64 { return r.Uint64N(50) * 0x9e3779b97f4a7c15 })
	for name, c := range map[string]struct {
		produces  []format.WireID
		ids       []format.WireID
		seesCodes bool
	}{
		"a dictionary under our ID":  {ids: []format.WireID{"vortex.dict"}},
		"a dictionary under its own": {ids: []format.WireID{"vortex.zigzag"}, produces: []format.WireID{"vortex.dict"}},
		"something else":             {ids: []format.WireID{"vortex.zigzag"}, seesCodes: true},
	} {
		sawCodes := false
		stranger := registry.Scheme{
			Name: "stranger", IDs: c.ids, Produces: c.produces, Accepts: dtype.DType.IsInteger,
			Encode: func(_ *array.Exec, in *registry.Input) (array.Array, error) {
				sawCodes = sawCodes || in.Array.DType().Width() == 1 && in.Array.Len() == len(values)
				return nil, nil
			},
		}
		r := plugins.Default()
		require.NoError(t, r.Register(registry.Plugin{Name: "stranger", Schemes: []registry.Scheme{stranger}}))
		target, err := r.Target()
		require.NoError(t, err)
		tree, err := compressor.New(target, false).Compress(nodetest.Exec(t), array.FromSlice(values), compressor.Options{})
		require.NoError(t, err)
		require.EqualValues(t, "vortex.dict", tree.ID)
		assert.Equal(t, c.seesCodes, sawCodes, name)
	}
}

func TestASchemeWaitsForItsOldestReader(t *testing.T) {
	r := plugins.Default()
	pco, err := r.Scheme("pco")
	require.NoError(t, err)
	early, err := r.Target("core2025.06.0")
	require.NoError(t, err)
	assert.Equal(t, "0.40", early.OldestReader())
	assert.ErrorContains(t, early.RequireScheme(pco), "pco needs edition core2025.10.0")
	later, err := r.Target("core2025.10.0")
	require.NoError(t, err)
	assert.NoError(t, later.RequireScheme(pco))
}
