package array_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	. "github.com/vortex/vortex/internal/test/testkit"
)

func TestReleaseExceptKeepsOnlyWhatIsUsed(t *testing.T) {
	x, used, unused := Exec(t), Exec(t), Exec(t)
	own, held := Must(x.Alloc(4096, 1)), Must(used.Alloc(8192, 1))
	Must(x.Alloc(1<<20, 1))
	Must(unused.Alloc(1<<20, 1))
	x.Hold(used)
	x.Hold(unused)
	x.ReleaseExcept([][]byte{held[100:200], nil, own[4095:]})
	assert.Equal(t, 4096+8192, x.Reserved())
}

func TestDecodedArraysOutliveTheRestOfTheirMemory(t *testing.T) {
	Seeded(t, 100, func(t *testing.T, r *rand.Rand) {
		x, column := Exec(t), RandomColumn(t, r, RandomDType(r, 2), 10_000)
		decoded := Must(array.DecodeAll(x, column))
		buffers, known := array.AppendBuffers(nil, decoded)
		require.True(t, known)
		x.ReleaseExcept(buffers)
		RequireSame(t, column, decoded)
	})
}
