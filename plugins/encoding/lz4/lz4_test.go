package lz4_test

import (
	"testing"

	"github.com/vortex/vortex/plugins/encoding/lz4"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestConformance(t *testing.T) { plugintest.Run(t, lz4.Plugin()) }
