package pco_test

import (
	"testing"

	"github.com/vortex/vortex/plugins/encoding/pco"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestConformance(t *testing.T) { plugintest.Run(t, pco.Plugin()) }
