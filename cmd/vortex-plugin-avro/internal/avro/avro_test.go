package avro_test

import (
	"testing"

	"github.com/vortex/vortex/cmd/vortex-plugin-avro/internal/avro"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestContracts(t *testing.T) { plugintest.Run(t, avro.Plugin()) }
