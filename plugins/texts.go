package plugins

import (
	"github.com/vortex/vortex/plugins/encoding/fsst"
	"github.com/vortex/vortex/plugins/encoding/lz4"
	"github.com/vortex/vortex/plugins/encoding/onpair"
	"github.com/vortex/vortex/plugins/encoding/pco"
	"github.com/vortex/vortex/plugins/encoding/varbin"
	"github.com/vortex/vortex/plugins/encoding/variant"
	"github.com/vortex/vortex/plugins/encoding/zstd"
	"github.com/vortex/vortex/registry"
)

// texts returns the encodings of text and binary, and the general-purpose codecs.
func texts() []registry.Plugin {
	return []registry.Plugin{varbin.Plugin(), fsst.Plugin(), onpair.Plugin(), pco.Plugin(), zstd.Plugin(), lz4.Plugin(), variant.Plugin()}
}
