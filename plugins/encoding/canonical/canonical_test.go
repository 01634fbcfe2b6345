package canonical_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/test/nodetest"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins/encoding/canonical"
	"github.com/vortex/vortex/plugins/plugintest"
)

func TestPlugin(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var samples []array.Array
	for range 30 {
		dt := RandomDType(r, 2)
		samples = append(samples, FromScalars(t, dt, RandomValues(r, dt, 20)))
	}
	numbers := array.FromSlice([]int32{1, 2, 3})
	mask := nodetest.Nullable(t, []int8{0, 0, 0}, 1).(array.Fixed).Validity().AsArray()
	samples = append(samples, Must(array.NewMasked(numbers, mask)), Must(builder.NewChunked(numbers.DType(), numbers, numbers)))
	plugintest.Run(t, canonical.Plugin(), samples...)
}

func TestBoolsMayStartInsideAByte(t *testing.T) {
	tree := &wire.Tree{ID: "vortex.bool", Metadata: wire.Message{}.Count(1, 6), Buffers: []wire.Buffer{{Bytes: []byte{0b0100_0000, 0b01}}}}
	assert.Equal(t, []string{"true", "false", "true"}, Strings(t, nodetest.Read(t, tree, dtype.Bool(), 3)))
	require.ErrorIs(t, nodetest.Failure(t, tree, dtype.Bool(), 11), format.ErrCorrupt)
}

func TestANullUnderANonNullableDTypeIsCorrupt(t *testing.T) {
	tree := nodetest.Plain(t, nodetest.Nullable(t, []int32{1, 2}, 1))
	require.ErrorIs(t, nodetest.Failure(t, tree, dtype.I32.DType(), 2), format.ErrCorrupt)
}
