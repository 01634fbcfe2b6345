// Package patched refuses vortex.patched.integer and vortex.patched.float by name.
// They are in no frozen edition, and their layout is not published.
package patched

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/registry"
)

// Plugin returns the readers.
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    "patched",
		Readers: []registry.Reader{{ID: "vortex.patched.integer", Read: refuse}, {ID: "vortex.patched.float", Read: refuse}},
	}
}

func refuse(_ *array.Exec, n *wire.Node) (array.Array, error) {
	return nil, format.Unsupportedf("%s is unstable: write the file with a frozen edition", n.ID)
}
