package plugins

import (
	"github.com/vortex/vortex/plugins/encoding/fsst"
	"github.com/vortex/vortex/plugins/encoding/onpair"
	"github.com/vortex/vortex/plugins/encoding/varbin"
	"github.com/vortex/vortex/registry"
)

// texts returns the encodings of text and binary, and the general-purpose codecs.
func texts() []registry.Plugin {
	return []registry.Plugin{varbin.Plugin(), fsst.Plugin(), onpair.Plugin()}
}
