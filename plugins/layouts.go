package plugins

import (
	"github.com/vortex/vortex/plugins/layout/chunked"
	"github.com/vortex/vortex/plugins/layout/dict"
	"github.com/vortex/vortex/plugins/layout/encrypted"
	"github.com/vortex/vortex/plugins/layout/flat"
	"github.com/vortex/vortex/plugins/layout/indexed"
	"github.com/vortex/vortex/plugins/layout/list"
	"github.com/vortex/vortex/plugins/layout/structs"
	"github.com/vortex/vortex/plugins/layout/zoned"
	"github.com/vortex/vortex/registry"
)

// layouts returns the layouts.
func layouts() []registry.Plugin {
	return []registry.Plugin{
		flat.Plugin(), chunked.Plugin(), structs.Plugin(), dict.Plugin(), zoned.Plugin(), list.Plugin(), indexed.Plugin(),
		encrypted.Plugin(encrypted.Config{}),
	}
}
