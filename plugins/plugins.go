// Package plugins gathers the built-in plugins. Each lives in a package below this
// one, and uses only what a plugin from another module can use, shared kernels aside.
package plugins

import (
	"sync"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/plugins/encoding/canonical"
	"github.com/vortex/vortex/plugins/encoding/decimal"
	"github.com/vortex/vortex/plugins/encoding/dict"
	"github.com/vortex/vortex/plugins/function"
	"github.com/vortex/vortex/registry"
)

// Default returns a new registry of every built-in encoding, layout, extension type,
// function and edition. The caller may add to it.
func Default() *registry.Registry { return builtIn().Clone() }

var builtIn = sync.OnceValue(func() *registry.Registry {
	all := []registry.Plugin{{Name: "editions", Editions: format.Editions()}, canonical.Plugin(), dict.Plugin(), decimal.Plugin(), decimal.WidenPlugin()}
	for _, group := range [][]registry.Plugin{numbers(), texts(), layouts(), indexes(), extTypes(), {function.Plugin()}} {
		all = append(all, group...)
	}
	r, err := registry.New(all...)
	if err != nil {
		panic(err) // the set is fixed, so every test would catch this
	}
	return r
})
