package zstd_test

import (
	"testing"

	"github.com/vortex/vortex/plugins/encoding/zstd"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestConformance(t *testing.T) { plugintest.Run(t, zstd.Plugin()) }
