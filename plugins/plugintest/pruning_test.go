package plugintest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/index"
	"github.com/vortex/vortex/internal/test/stages"
	"github.com/vortex/vortex/plugins/index/ngram"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestOnlyATrueClaimOfTransparencyPasses(t *testing.T) {
	plugintest.Run(t, stages.Passing())
	plugintest.Run(t, stages.Negating(false))
	_, err := plugintest.Check(t.Context(), stages.Negating(true), plugintest.Options{})
	require.ErrorContains(t, err, "with OpenSame, but that has other values")
}

// forgetful leaves the last row of each call out of the index.
type forgetful struct{ index.Builder }

func (b forgetful) Add(x *array.Exec, zone int, a array.Array) error {
	rest, err := array.DecodeAll(x, array.Select(a, array.Range(0, a.Len()-1)))
	if err != nil {
		return err
	}
	return b.Builder.Add(x, zone, rest)
}

func TestFaultyIndexesAreCaught(t *testing.T) {
	sound := ngram.Plugin()
	check := func(want string, build index.NewBuilderFunc, probe index.ProbeFunc) {
		p := ngram.Plugin()
		p.IndexWriters[0].New, p.IndexReaders[0].Probe = build, probe
		_, err := plugintest.Check(t.Context(), p, plugintest.Options{})
		require.ErrorContains(t, err, want)
	}
	check("but pruning leaves", func(dt dtype.DType) (index.Builder, error) {
		b, err := sound.IndexWriters[0].New(dt)
		return forgetful{b}, err
	}, sound.IndexReaders[0].Probe)

	check("but pruning leaves", sound.IndexWriters[0].New, func(x *array.Exec, p *index.Part, c *expr.Condition, rows array.Rows) (array.Rows, error) {
		if c.Predicate() != nil && c.Predicate().Negated() {
			return array.Rows{}, nil
		}
		return sound.IndexReaders[0].Probe(x, p, c, rows)
	})

	check("after damage to index", sound.IndexWriters[0].New, func(_ *array.Exec, p *index.Part, _ *expr.Condition, rows array.Rows) (array.Rows, error) {
		data, _ := p.Read(0, p.Size)
		_ = data[4095]
		return rows, nil
	})
}
