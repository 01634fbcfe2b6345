package plugins

import "github.com/vortex/vortex/registry"

// extTypes returns the extension types.
func extTypes() []registry.Plugin {
	return []registry.Plugin{}
}
