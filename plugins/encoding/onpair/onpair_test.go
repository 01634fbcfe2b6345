package onpair_test

import (
	"testing"

	"github.com/vortex/vortex/plugins/encoding/onpair"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestConformance(t *testing.T) { plugintest.Run(t, onpair.Plugin()) }
