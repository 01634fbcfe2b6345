//go:build !lite

package command

import (
	"time"

	"github.com/vortex/vortex/plugins/wasm"
	"github.com/vortex/vortex/registry"
)

// newSandbox takes zero for the default time.
func newSandbox(maxTime time.Duration) registry.Sandbox {
	return &wasm.Sandbox{Limits: wasm.Limits{MaxTime: maxTime}}
}
