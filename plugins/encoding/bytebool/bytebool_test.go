package bytebool_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/nodetest"
	"github.com/vortex/vortex/plugins/encoding/bytebool"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestPlugin(t *testing.T) { plugintest.Run(t, bytebool.Plugin()) }

func TestAnyByteButZeroIsTrue(t *testing.T) {
	want, err := array.NewBool(dtype.Bool(), array.PackBools([]bool{false, true, true}), array.Validity{})
	require.NoError(t, err)
	nodetest.RequireHolds(t, &wire.Tree{ID: "vortex.bytebool", Buffers: []wire.Buffer{{Bytes: []byte{0, 1, 200}}}}, want)
}
