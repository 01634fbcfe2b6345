package plugins

import (
	"github.com/vortex/vortex/plugins/exttype/json"
	"github.com/vortex/vortex/plugins/exttype/spatial"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/plugins/exttype/tensor"
	"github.com/vortex/vortex/plugins/exttype/uuid"
	"github.com/vortex/vortex/registry"
)

// extTypes returns the extension types.
func extTypes() []registry.Plugin {
	return []registry.Plugin{temporal.Plugin(), uuid.Plugin(), json.Plugin(), tensor.Plugin(), spatial.Plugin()}
}
