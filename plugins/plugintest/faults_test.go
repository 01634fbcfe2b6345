package plugintest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/plugins/layout/flat"
	"github.com/vortex/vortex/plugins/plugintest"
)

// firstRows is the flat layout, except that it reads from the start whichever rows are asked for.
type firstRows struct{ layout.Layout }

func (l firstRows) Read(x *array.Exec, src layout.Source, rows array.Rows) (array.Array, error) {
	return l.Layout.Read(x, src, array.Range(0, rows.Len()))
}

func TestFaultyLayoutsAreCaught(t *testing.T) {
	sound := flat.Plugin().LayoutReaders[0].Open
	for want, open := range map[string]layout.OpenFunc{
		", want ": func(n *layout.Node) (layout.Layout, error) {
			l, err := sound(n)
			return firstRows{l}, err
		},
		"after damage to vortex.flat (a segment dropped": func(n *layout.Node) (layout.Layout, error) {
			_ = n.Stored.Segments[0]
			return sound(n)
		},
	} {
		p := flat.Plugin()
		p.LayoutReaders[0].Open = open
		_, err := plugintest.Check(t.Context(), p, plugintest.Options{})
		require.ErrorContains(t, err, want)
	}
}

func TestFaultyExtensionTypesAreCaught(t *testing.T) {
	sample := sampleOf(t, testkit.Must(temporal.Duration(temporal.Seconds)).AsNullable())
	for want, unitOf := range map[string]func(metadata []byte) temporal.Unit{
		"is read back with other metadata": func([]byte) temporal.Unit { return temporal.Nanoseconds },
		"after damage to vortex.duration":  func(metadata []byte) temporal.Unit { return temporal.Unit(metadata[0]) },
	} {
		p := temporal.Plugin()
		for i := range p.ExtTypes {
			if p.ExtTypes[i].ID == temporal.DurationID {
				p.ExtTypes[i].Read = func(metadata []byte, _ dtype.DType) (dtype.ExtType, error) {
					dt, err := temporal.Duration(unitOf(metadata))
					return dt.Ext(), err
				}
			}
		}
		_, err := plugintest.Check(t.Context(), p, plugintest.Options{Samples: []array.Array{sample}})
		require.ErrorContains(t, err, want)
	}
}
