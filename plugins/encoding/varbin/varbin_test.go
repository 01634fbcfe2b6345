package varbin_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/test/treetest"
	"github.com/vortex/vortex/plugins/encoding/varbin"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestConformance(t *testing.T) {
	// The offsets are signed, and start inside the bytes.
	sliced, err := varbin.New(dtype.UTF8(), []byte("\xffonetwo\xff"), array.FromSlice([]int64{1, 4, 4, 7}), nil)
	require.NoError(t, err)
	treetest.RequireRows(t, treetest.Strings(t, dtype.UTF8(), "one", "", "two"), sliced, array.All(sliced))
	plugintest.Run(t, varbin.Plugin(), sliced)
}

func TestOnlyTouchedRowsAreChecked(t *testing.T) {
	for name, offsets := range map[string][]int8{
		"split character": {0, 2, 3, 4}, "decreasing": {0, 2, 1, 4}, "negative": {0, 2, -1, 4}, "past the end": {0, 2, 4, 5},
	} {
		t.Run(name, func(t *testing.T) {
			a, err := varbin.New(dtype.UTF8(), []byte("oké"), array.FromSlice(offsets), nil)
			require.NoError(t, err)
			treetest.RequireRows(t, treetest.Strings(t, dtype.UTF8(), "ok"), a, array.Range(0, 1))
			treetest.RequireCorrupt(t, a, array.All(a))
		})
	}
}

func TestNewRefusesMismatchedParts(t *testing.T) {
	offsets := array.FromSlice([]uint8{0, 0})
	_, err := varbin.New(dtype.Bool(), nil, offsets, nil)
	require.ErrorIs(t, err, format.ErrInvalid)
	_, err = varbin.New(dtype.UTF8(), nil, array.FromSlice([]float32{0}), nil)
	require.ErrorIs(t, err, format.ErrInvalid)
	_, err = varbin.New(dtype.UTF8().AsNullable(), nil, offsets, offsets)
	require.ErrorIs(t, err, format.ErrInvalid)
}
