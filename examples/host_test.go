package examples_test

import (
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/examples/host"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/plugins/plugintest"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

func TestHostRunsOnceForEachValue(t *testing.T) {
	plugintest.Run(t, registry.Plugin{Name: "host", Functions: []expr.Function{host.Function}})

	var evaluated atomic.Int64
	counted := expr.Function{Name: "host", Bind: func(args []expr.Argument) (expr.Kernel, error) {
		k, err := host.Function.Bind(args)
		eval := k.Eval
		k.Eval = func(x *array.Exec, args []array.Array) (array.Array, error) {
			evaluated.Add(int64(args[0].Len()))
			return eval(x, args)
		}
		return k, err
	}}
	r := plugins.Default()
	require.NoError(t, r.Register(registry.Plugin{Name: "host", Functions: []expr.Function{counted}}))

	type visit struct{ URL string }
	type total struct {
		Host string
		N    int
	}
	path := filepath.Join(t.TempDir(), "visits.vortex")
	require.NoError(t, writer.Save(t.Context(), path, slices.Repeat([]visit{{"https://a.example/x"}, {"http://me@a.example:80"}, {"no URL"}}, 50_000)))
	hosts := expr.Call("host", expr.Col("URL"))
	got, err := reader.Load[total](t.Context(), path, reader.Opening(reader.Registry(r)),
		reader.Select(hosts.As("host"), expr.Call("count").As("n")), reader.GroupBy(hosts))
	require.NoError(t, err)
	require.Equal(t, []total{{"", 50_000}, {"a.example", 100_000}}, got)
	require.Less(t, evaluated.Load(), int64(100))
}
