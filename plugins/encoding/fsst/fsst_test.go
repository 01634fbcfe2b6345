package fsst_test

import (
	"testing"

	"github.com/vortex/vortex/plugins/encoding/fsst"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestConformance(t *testing.T) { plugintest.Run(t, fsst.Plugin()) }
