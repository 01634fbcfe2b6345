package varbin_test

import (
	"testing"

	"github.com/vortex/vortex/plugins/encoding/varbin"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestConformance(t *testing.T) { plugintest.Run(t, varbin.Plugin()) }
