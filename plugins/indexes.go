package plugins

import (
	"github.com/vortex/vortex/plugins/index/bloom"
	"github.com/vortex/vortex/plugins/index/ngram"
	"github.com/vortex/vortex/registry"
)

// indexes returns the kinds of index.
func indexes() []registry.Plugin { return []registry.Plugin{bloom.Plugin(), ngram.Plugin()} }
