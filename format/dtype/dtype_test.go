package dtype_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	. "github.com/vortex/vortex/internal/test/testkit"
)

func TestPrecisionFixesTheWidth(t *testing.T) {
	for precision, width := range map[int]int{1: 1, 2: 1, 3: 2, 4: 2, 5: 4, 9: 4, 10: 8, 18: 8, 19: 16, 38: 16, 39: 32, 76: 32} {
		assert.Equal(t, width, Must(dtype.Decimal(precision, -1)).Width(), precision)
	}
	for _, bad := range [][2]int{{0, 0}, {77, 0}, {3, 4}, {3, -129}} {
		_, err := dtype.Decimal(bad[0], bad[1])
		assert.ErrorIs(t, err, format.ErrInvalid, bad)
	}
}

func TestNullabilityCountsAtEveryLevel(t *testing.T) {
	list := dtype.List(dtype.UTF8())
	assert.True(t, list.SameValues(list.AsNullable()))
	assert.False(t, list.Equal(list.AsNullable()))
	assert.False(t, list.SameValues(dtype.List(dtype.UTF8().AsNullable())))
	assert.Equal(t, "list<decimal(9,2)?>?", dtype.List(Must(dtype.Decimal(9, 2)).AsNullable()).AsNullable().String())

	_, err := dtype.Map(dtype.UTF8().AsNullable(), dtype.Bool(), false)
	require.ErrorIs(t, err, format.ErrInvalid)
}

func TestFieldsAreNeverPickedInSilence(t *testing.T) {
	dt := dtype.Struct(dtype.Field{Name: "twice"}, dtype.Field{Name: ""}, dtype.Field{Name: "twice"}, dtype.Field{Name: "origin"})
	assert.Equal(t, 1, Must(dt.FieldIndex("")))
	_, err := dt.FieldIndex("twice")
	require.ErrorIs(t, err, format.ErrInvalid)
	_, err = dt.FieldIndex("orign")
	require.ErrorContains(t, err, `"origin"`)
}

func TestAnOpaqueTypeClaimsNothing(t *testing.T) {
	dt := dtype.Opaque("example.id", []byte{1}, dtype.I64.DType())
	assert.False(t, dt.Equatable())
	assert.False(t, dt.Ordered())
	assert.True(t, dt.AsNullable().Storage().Nullable())
	assert.False(t, dt.Equal(dtype.Opaque("example.id", []byte{2}, dtype.I64.DType())))
}
