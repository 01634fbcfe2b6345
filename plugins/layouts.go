package plugins

import "github.com/vortex/vortex/registry"

// layouts returns the layouts.
func layouts() []registry.Plugin {
	return []registry.Plugin{}
}
