package kernel_test

import (
	"hash/crc32"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/kernel"
)

func TestCRC32(t *testing.T) {
	trials(t, func(t trial) {
		for _, n := range []int{t.n, 2000 + t.n, 37 * t.n} {
			data, sum := t.noise(n), t.Uint32()
			require.Equal(t, crc32.Update(sum, crc32.IEEETable, data), kernel.CRC32(sum, data), n)
		}
	})
}
