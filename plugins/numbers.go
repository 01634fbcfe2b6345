package plugins

import "github.com/vortex/vortex/registry"

// numbers returns the encodings of numbers, and those that suit any dtype.
func numbers() []registry.Plugin {
	return []registry.Plugin{}
}
