package tensor_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/plugins/exttype/tensor"
	"github.com/vortex/vortex/registry"
)

func TestFilesHoldTheLogicalShapeAndArrowThePhysical(t *testing.T) {
	const inArrow = `{"shape":[2,3,4],"dim_names":["c","h","w"],"permutation":[2,0,1]}`
	r, err := registry.New(tensor.Plugin())
	require.NoError(t, err)
	dt, err := r.ResolveArrow("arrow.fixed_shape_tensor", inArrow, dtype.FixedSizeList(dtype.U8.DType().AsNullable(), 24))
	require.NoError(t, err)
	assert.Equal(t, `tensor<u8, 4x2x3, names ["w" "c" "h"], permutation [2 0 1]>`, dt.String())
	assert.Equal(t, "\x0a\x03\x04\x02\x03\x12\x01w\x12\x01c\x12\x01h\x1a\x03\x02\x00\x01", string(dt.Ext().Metadata()))

	read, err := r.ResolveType(dtype.Opaque(tensor.FixedShapeID, dt.Ext().Metadata(), dt.Storage()))
	require.NoError(t, err)
	_, metadata := read.Ext().(dtype.ArrowExtType).ArrowExtension()
	assert.JSONEq(t, inArrow, metadata)
	assert.True(t, read.Equatable())
	assert.False(t, read.Ordered())
}

func TestBadStoredFormsAreRefused(t *testing.T) {
	r, err := registry.New(tensor.Plugin())
	require.NoError(t, err)
	floats := dtype.FixedSizeList(dtype.F32.DType(), 2)
	for want, stored := range map[string]dtype.DType{
		"declares the storage": dtype.Opaque(tensor.VectorID, nil, dtype.FixedSizeList(dtype.F32.DType().AsNullable(), 2)),
		"cannot be i8":         dtype.Opaque(tensor.VectorID, nil, dtype.FixedSizeList(dtype.I8.DType(), 2)),
		"not a fixed-size":     dtype.Opaque(tensor.VectorID, nil, dtype.UTF8()),
		"f32, 3>, but":         dtype.Opaque(tensor.FixedShapeID, []byte{0x08, 3}, floats),
		"damaged":              dtype.Opaque(tensor.FixedShapeID, []byte{0x0a, 5}, floats),
		"not a permutation":    dtype.Opaque(tensor.FixedShapeID, []byte{0x08, 2, 0x18, 1}, floats),
	} {
		_, err := r.ResolveType(stored)
		require.ErrorIs(t, err, format.ErrCorrupt)
		require.ErrorContains(t, err, want)
	}
}
