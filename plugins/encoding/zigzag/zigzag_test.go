package zigzag_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/nodetest"
	"github.com/vortex/vortex/plugins/encoding/zigzag"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestPlugin(t *testing.T) { plugintest.Run(t, zigzag.Plugin()) }

func TestStoredForm(t *testing.T) {
	tree := &wire.Tree{ID: "vortex.zigzag", Children: []*wire.Tree{nodetest.Numbers[uint8](t, 0, 1, 2, 254, 255)}}
	nodetest.RequireHolds(t, tree, array.FromSlice([]int8{0, -1, 1, 127, -128}))
	require.ErrorIs(t, nodetest.Failure(t, tree, dtype.U8.DType(), 5), format.ErrCorrupt)
}
