//go:build lite

package command

import (
	"context"
	"time"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/registry"
)

type noSandbox struct{}

func newSandbox(time.Duration) registry.Sandbox { return noSandbox{} }

func (noSandbox) Load(context.Context, []byte) (registry.Plugin, error) {
	return registry.Plugin{}, format.Unsupportedf("this program was built with the tag lite, which leaves out WebAssembly")
}
