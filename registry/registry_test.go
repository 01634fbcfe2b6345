package registry_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/registry"
)

// reads returns a plugin that reads each ID as n nulls.
func reads(n int, ids ...format.WireID) registry.Plugin {
	p := registry.Plugin{Name: "test"}
	for _, id := range ids {
		p.Readers = append(p.Readers, registry.Reader{ID: id, Read: func(*array.Exec, *wire.Node) (array.Array, error) {
			return array.NewNull(n), nil
		}})
	}
	return p
}

func TestOneReaderOwnsAnID(t *testing.T) {
	r := Must(registry.New(reads(1, "a")))
	require.ErrorIs(t, r.Register(reads(2, "b", "a")), format.ErrInvalid)

	var unknown *format.UnknownIDError
	_, err := r.ArrayReader("b")
	require.ErrorAs(t, err, &unknown, "a plugin is added whole or not at all")
	assert.Equal(t, []string{"a"}, unknown.Known)

	clone := r.Clone()
	require.NoError(t, clone.Replace(reads(2, "a")))
	assert.Equal(t, 2, Must(Must(clone.ArrayReader("a"))(nil, nil)).Len())
	assert.Equal(t, 1, Must(Must(r.ArrayReader("a"))(nil, nil)).Len())
}

func TestAnIncompletePluginIsRefused(t *testing.T) {
	for _, p := range []registry.Plugin{
		{Readers: []registry.Reader{{ID: "a"}}},
		{Writers: []registry.Writer{{Encoding: "a"}}},
		{Schemes: []registry.Scheme{{Name: "a"}}},
	} {
		_, err := registry.New(p)
		assert.ErrorIs(t, err, format.ErrInvalid)
	}
}

func TestTheFirstEnabledWriterWins(t *testing.T) {
	writes := func(id format.WireID) registry.Writer {
		return registry.WriterOf("null", id, func(*array.Exec, *array.Null) (*wire.Parts, error) { return &wire.Parts{}, nil })
	}
	r := Must(registry.New(registry.Plugin{
		Name:    "test",
		Writers: []registry.Writer{writes("v2"), writes("v1")},
		Editions: []format.Edition{
			{Name: format.DefaultEdition},
			{Name: "mine2026.01.0", Arrays: []format.WireID{"v1"}},
			{Name: "mine2026.02.0", Arrays: []format.WireID{"v2"}},
		},
	}))
	for edition, want := range map[string]format.WireID{"mine2026.01.0": "v1", "mine2026.02.0": "v2", "mine": "v2"} {
		assert.Equal(t, want, Must(Must(r.Target(edition)).Parts(Exec(t), array.NewNull(1))).ID, edition)
	}
	_, err := Must(r.Target()).Parts(Exec(t), array.NewNull(1))
	require.ErrorIs(t, err, format.ErrEdition)
	_, err = Must(r.Target()).Parts(Exec(t), array.FromSlice([]int8{1}))
	require.ErrorIs(t, err, format.ErrUnsupported)
}

func TestEditionsAccumulateWithinAFamily(t *testing.T) {
	r := plugins.Default()
	old := Must(r.Target("core2025.06.0"))
	assert.True(t, old.Permits("vortex.dict"))
	assert.True(t, old.Permits("vortex.sequence"))
	require.ErrorContains(t, registry.Require(old, format.WireID("vortex.map")), "core2026.08.2")

	preview := Must(r.Target("preview"))
	assert.True(t, preview.Permits("fastlanes.delta"))
	assert.True(t, preview.Permits("vortex.map"), "the default core edition stays")
	assert.False(t, preview.Permits("vortexgo.lz4"))

	_, err := r.Target("core1999.01.0")
	require.ErrorIs(t, err, format.ErrInvalid)
}
