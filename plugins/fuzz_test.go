package plugins_test

import (
	"iter"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/compressor"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/internal/trial"
	"github.com/vortex/vortex/registry"
)

// FuzzReadPlugins reads a segment, whose nodes may have any built-in ID, as any dtype and length.
func FuzzReadPlugins(f *testing.F) {
	r := plugins.Default()
	var ids []format.WireID
	for _, p := range r.Plugins() {
		for _, reader := range p.Readers {
			ids = append(ids, reader.ID)
		}
	}
	slices.Sort(ids)
	var dtypes []dtype.DType
	for _, dt := range trial.DTypes(r) {
		dtypes = append(dtypes, dt, dt.AsNullable())
	}
	for a, tree := range seedTrees(f, r) {
		pieces, _, err := tree.Encode(func(id format.WireID) uint16 { return uint16(slices.Index(ids, id)) })
		require.NoError(f, err)
		f.Add(slices.Concat(pieces...), uint8(slices.IndexFunc(dtypes, a.DType().Equal)), uint64(a.Len()))
	}
	f.Fuzz(func(t *testing.T, segment []byte, kind uint8, rows uint64) {
		tree, err := wire.DecodeTree(segment, ids, trial.Limits())
		if err != nil {
			return
		}
		x := array.NewExec(t.Context(), trial.Limits())
		defer x.Release()
		a, err := wire.Read(x, r, tree, dtypes[int(kind)%len(dtypes)], int(rows%(math.MaxInt/4)))
		if err == nil {
			err = trial.Exercise(x, a)
		}
		require.False(t, safely.Broke(err), err)
	})
}

// seedTrees yields, for each dtype, a few small arrays with the trees that each scheme, and none, makes of them.
func seedTrees(f *testing.F, r *registry.Registry) iter.Seq2[array.Array, *wire.Tree] {
	var editions []string
	for _, e := range r.Editions() {
		editions = append(editions, e.Name)
	}
	target, err := r.Target(editions...)
	require.NoError(f, err)
	choices := []*registry.Scheme{nil}
	for _, s := range r.Schemes() {
		choices = append(choices, &s)
	}
	return func(yield func(array.Array, *wire.Tree) bool) {
		const perChoice, longest = 2, 1025
		for _, dt := range trial.DTypes(r) {
			seeded := map[*registry.Scheme]int{}
			for recipe := range trial.Recipes(dt, 0) {
				if recipe.Len > longest || !recipe.DType.Nullable() && recipe.Len > longest/2 {
					continue
				}
				x := array.NewExec(f.Context(), format.Limits{})
				a, err := recipe.Make(x)
				require.NoError(f, err)
				for _, s := range choices {
					if seeded[s] == perChoice || s != nil && !s.Accepts(a.DType()) {
						continue
					}
					// A scheme that declines gives an error.
					if tree, err := compressor.New(target, false).Compress(x, a, compressor.Options{Forced: s}); err == nil {
						if seeded[s]++; !yield(a, tree) {
							return
						}
					}
				}
			}
		}
	}
}
