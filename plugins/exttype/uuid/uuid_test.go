package uuid_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/plugins/exttype/uuid"
)

const sample = "00010203-0405-4607-8809-0a0b0c0d0eff"

var sampleBytes = [16]byte{0, 1, 2, 3, 4, 5, 0x46, 7, 0x88, 9, 10, 11, 12, 13, 14, 0xff}

func TestTextAndVersions(t *testing.T) {
	x := array.NewExec(t.Context(), format.Limits{})
	text, err := scalar.UTF8(sample)
	require.NoError(t, err)
	id, err := compute.CastScalar(x, text, uuid.DType())
	require.NoError(t, err)
	assert.Equal(t, sample, id.String())
	back, err := compute.CastScalar(x, id, dtype.UTF8())
	require.NoError(t, err)
	assert.Equal(t, sample, back.Text())
	_, err = compute.CastScalar(x, id, uuid.DType().Storage())
	require.ErrorIs(t, err, format.ErrInvalid)

	for version, fits := range map[uint8]bool{4: true, 7: false} {
		dt, err := uuid.Versioned(version)
		require.NoError(t, err)
		assert.Equal(t, []byte{version}, dt.Ext().Metadata())
		_, err = compute.CastScalar(x, id, dt)
		assert.Equal(t, fits, err == nil, err)
	}
	_, err = uuid.Versioned(9)
	require.ErrorIs(t, err, format.ErrInvalid)
}

func TestGoValues(t *testing.T) {
	declared := uuid.DType().Ext().(scalar.GoValuer)
	storage, err := declared.FromGo(sampleBytes)
	require.NoError(t, err)
	back, err := declared.ToGo(storage)
	require.NoError(t, err)
	assert.Equal(t, sampleBytes, back)
	_, err = declared.FromGo(sample)
	require.ErrorIs(t, err, format.ErrInvalid)
}

func TestLiterals(t *testing.T) {
	declared := uuid.DType().Ext().(interface {
		Literal(keyword, text string) (any, error)
	})
	for _, text := range []string{sample, "000102030405460788090A0B0C0D0EFF"} {
		got, err := declared.Literal("UUID", text)
		require.NoError(t, err)
		assert.Equal(t, sampleBytes[:], got)
	}
	for text, keyword := range map[string]string{sample: "DATE", sample[2:]: "UUID", "-" + sample: "UUID"} {
		_, err := declared.Literal(keyword, text)
		require.ErrorIs(t, err, format.ErrInvalid)
	}
}
