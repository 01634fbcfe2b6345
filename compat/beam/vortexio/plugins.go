package vortexio

import (
	"fmt"
	"sync"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/plugins"
	"github.com/vortex/vortex/registry"
)

// Plugins stands for a registry that each worker builds for itself. The zero value is [plugins.Default].
type Plugins struct{ name string }

// RegisterPlugins returns the plugins that build gives. A worker calls build once, when it first
// needs them. Assign the result to a package-level variable, so that workers register it too.
// It panics if the name is empty or taken.
func RegisterPlugins(name string, build func() (*registry.Registry, error)) Plugins {
	if _, taken := builders.LoadOrStore(name, sync.OnceValues(build)); taken || name == "" {
		panic(fmt.Sprintf("vortexio: the name %q cannot be registered", name))
	}
	return Plugins{name}
}

// builders is by name, since a function cannot be sent to a worker.
var builders sync.Map

func registryNamed(name string) (*registry.Registry, error) {
	if name == "" {
		return plugins.Default(), nil
	}
	stored, _ := builders.Load(name)
	build, ok := stored.(func() (*registry.Registry, error))
	if !ok {
		return nil, format.Invalidf("this worker has no plugins named %q: call vortexio.RegisterPlugins before beam.Init", name)
	}
	r, err := build()
	if err != nil {
		return nil, fmt.Errorf("building the plugins %q: %w", name, err)
	}
	return r, nil
}
