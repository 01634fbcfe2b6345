package plugins

import "github.com/vortex/vortex/registry"

// texts returns the encodings of text and binary, and the general-purpose codecs.
func texts() []registry.Plugin {
	return []registry.Plugin{}
}
