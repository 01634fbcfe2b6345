package variant_test

import (
	"testing"

	"github.com/vortex/vortex/plugins/encoding/variant"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestConformance(t *testing.T) { plugintest.Run(t, variant.Plugin()) }
