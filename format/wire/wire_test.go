package wire_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins"
)

func TestDTypesAndScalarsComeBack(t *testing.T) {
	Seeded(t, 100, func(t *testing.T, r *rand.Rand) {
		dt := RandomDType(r, 3)
		got := Must(plugins.Default().ResolveType(Must(wire.DecodeDType(wire.EncodeDType(dt), format.Limits{}))))
		require.True(t, dt.Equal(got), "%s became %s", dt, got)
		if value := RandomValue(r, dt); wire.CanEncodeScalar(dt) {
			require.True(t, value.Identical(Must(wire.DecodeScalar(wire.EncodeScalar(value), dt))), value)
		}
	})
}

func TestOldScalarsOfTheOtherSignedness(t *testing.T) {
	assert.Equal(t, "7", Must(wire.DecodeScalar(wire.EncodeScalar(scalar.Of[int64](7)), dtype.U8.DType())).String())
	for _, bad := range []int64{-1, 256} {
		_, err := wire.DecodeScalar(wire.EncodeScalar(scalar.Of(bad)), dtype.U8.DType())
		assert.ErrorIs(t, err, format.ErrCorrupt, bad)
	}
}

func TestDepthIsLimited(t *testing.T) {
	dt, tree := dtype.Bool(), &wire.Tree{ID: "a"}
	for range 20 {
		dt, tree = dtype.List(dt), &wire.Tree{ID: "a", Children: []*wire.Tree{tree}}
	}
	pieces, _, err := tree.Encode(func(format.WireID) uint16 { return 0 })
	require.NoError(t, err)
	for depth, want := range map[int]error{10: format.ErrLimit, 30: nil} {
		_, err := wire.DecodeDType(wire.EncodeDType(dt), format.Limits{MaxDepth: depth})
		assert.ErrorIs(t, err, want)
		_, err = wire.DecodeTree(slices.Concat(pieces...), []format.WireID{"a"}, format.Limits{MaxDepth: depth})
		assert.ErrorIs(t, err, want)
	}
}

func TestFields(t *testing.T) {
	message := wire.Message{}.Uint(1, 150).Bytes(2, wire.Message{}.Bool(1, false)).Uints(3, []uint64{1, 300})
	assert.Equal(t, []byte{0x08, 0x96, 1, 0x12, 2, 0x08, 0, 0x1a, 3, 1, 0xac, 2}, []byte(message))

	m := wire.ParseFields(message)
	assert.Equal(t, []uint64{1, 300}, m.Uints(3))
	assert.True(t, m.Message(2).Has(1))
	assert.Zero(t, m.Count(9))
	require.NoError(t, m.Err())

	m.PType(1)
	require.ErrorIs(t, m.Err(), format.ErrCorrupt)
	require.ErrorIs(t, wire.ParseFields(message[:len(message)-1]).Err(), format.ErrCorrupt)
}
