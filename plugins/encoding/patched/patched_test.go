package patched_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/nodetest"
	"github.com/vortex/vortex/plugins/encoding/patched"
	"github.com/vortex/vortex/plugins/plugintest"
)

// stored returns 2,100 nulls, but for a patch in the first block and two in the third.
func stored(t *testing.T, operation uint64) plugintest.Stored {
	values := make([]int32, 2100)
	values[5], values[2048], values[2099] = 7, 8, 9
	var nulls []int
	for row, v := range values {
		if v == 0 {
			nulls = append(nulls, row)
		}
	}
	want := nodetest.Nullable(t, values, nulls...)
	index := wire.Message{}.Count(1, 3).PType(3, dtype.U16.DType()).Count(4, 3).PType(5, dtype.U8.DType())
	return plugintest.Stored{Want: want, Tree: &wire.Tree{
		ID: "vortex.patched.integer", Metadata: wire.Message{}.Bytes(1, index).Uint(2, operation),
		Children: []*wire.Tree{
			nodetest.Plain(t, builder.NewConstant(scalar.Null(want.DType()), want.Len())),
			nodetest.Numbers[uint16](t, 5, 0, 51), nodetest.Numbers[int32](t, 7, 8, 9), nodetest.Numbers[uint8](t, 0, 1, 1),
		},
	}}
}

func TestPlugin(t *testing.T) {
	_, err := plugintest.Check(t.Context(), patched.Plugin(), plugintest.Options{Stored: []plugintest.Stored{stored(t, 0)}})
	require.NoError(t, err)
}

func TestOtherFormsAreRefusedByName(t *testing.T) {
	other := stored(t, 1)
	err := nodetest.Failure(t, other.Tree, other.Want.DType(), other.Want.Len())
	require.ErrorIs(t, err, format.ErrUnsupported)
	require.ErrorContains(t, err, "vortex.patched.integer")
}
