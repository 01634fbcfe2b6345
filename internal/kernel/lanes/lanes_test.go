package lanes_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/kernel/lanes"
	"github.com/vortex/vortex/internal/kernel/tier"
	"github.com/vortex/vortex/internal/test/guard"
)

func scrambled(i int) uint64 {
	x := uint64(i+1) * 0x9e3779b97f4a7c15
	return x ^ x>>29
}

func blocksOf(blocks, width int, value func(i int) uint64) (b []byte) {
	for i := range blocks * lanes.BlockLen {
		b = binary.LittleEndian.AppendUint64(b, value(i))[:(i+1)*width]
	}
	return b
}

func digest(b []byte) uint64 {
	h := fnv.New64a()
	h.Write(b)
	return h.Sum64()
}

// The FNV-1a digests of what the Rust crate fastlanes 0.7.2 makes of a scrambled block:
// packed to every number of bits in turn, transposed, and as deltas from its last 128 bytes.
var rustDigests = []struct {
	width                      int
	packed, transposed, deltas uint64
}{
	{1, 0x5e60ccf8e0912af9, 0x1799140622b63374, 0xddbf35ed7da20361},
	{2, 0x2985959089ea2500, 0x31b34275b1398c5e, 0x78e24192546b6d6d},
	{4, 0xa8333b775a132f05, 0x82448044a06a8b66, 0x31d2488946359731},
	{8, 0xdf0e48ecb207535, 0x7771d3d420675ffd, 0xeb452524a9f2d1db},
}

func TestMatchesRust(t *testing.T) {
	for level := range tier.Each {
		for _, want := range rustDigests {
			t.Run(fmt.Sprintf("%v/%d", level, want.width), func(t *testing.T) {
				w := want.width
				src := guard.Copy(t, blocksOf(1, w, scrambled))
				var all []byte
				for bits := range 8*w + 1 {
					packed := make([]byte, lanes.BlockBytes(bits))
					lanes.Pack(packed, src, w, bits, 0)
					all = append(all, packed...)
				}
				require.Equal(t, want.packed, digest(all))

				out, back := guard.Bytes(t, len(src)), guard.Bytes(t, len(src))
				lanes.Transpose(out, src, w)
				require.Equal(t, want.transposed, digest(out))
				lanes.Untranspose(back, out, w)
				require.Equal(t, src, back)

				bases := src[len(src)-128:]
				lanes.Delta(back, back, bases, w)
				require.Equal(t, want.deltas, digest(back))
				lanes.Undelta(back, back, bases, w)
				require.Equal(t, src, back)
			})
		}
	}
}

func TestPackUnpackAndPick(t *testing.T) {
	const blocks, base = 3, 0xfedcba9876543291
	positions := make([]int, blocks*lanes.BlockLen)
	for i := range positions {
		positions[i] = i
	}
	for level := range tier.Each {
		for _, w := range []int{1, 2, 4, 8} {
			src := guard.Copy(t, blocksOf(blocks, w, scrambled))
			for bits := range 8*w + 1 {
				t.Run(fmt.Sprintf("%v/%d/%d", level, w, bits), func(t *testing.T) {
					stored := func(i int) uint64 { return (scrambled(i) - base) & (1<<bits - 1) }
					packed := guard.Copy(t, bytes.Repeat([]byte{0xa5}, blocks*lanes.BlockBytes(bits)))
					lanes.Pack(packed, src, w, bits, base)

					want := blocksOf(blocks, w, func(i int) uint64 { return stored(i) + base })
					picked := guard.Copy(t, src)
					lanes.Pick(picked, packed, w, bits, positions, base)
					require.Equal(t, want, picked)

					dst := guard.Copy(t, src)
					lanes.Unpack(dst, packed, w, bits, base)
					require.Equal(t, want, dst)

					odd := append([]byte{0}, src...)[1:]
					lanes.Unpack(odd, append([]byte{0}, packed...)[1:], w, bits, base)
					require.Equal(t, want, odd)
					require.Zero(t, testing.AllocsPerRun(2, func() { lanes.Unpack(dst, packed, w, bits, base) }))
				})
			}
		}
	}
}

func TestMisusePanics(t *testing.T) {
	block := make([]byte, 4*lanes.BlockLen)
	require.Panics(t, func() { lanes.Unpack(block, block[:lanes.BlockBytes(3)-1], 4, 3, 0) })
	require.Panics(t, func() { lanes.Unpack(block[4:], block, 4, 3, 0) })
	require.Panics(t, func() { lanes.Unpack(block[:1024], block, 1, 9, 0) })
	require.Panics(t, func() { lanes.Pack(block[:lanes.BlockBytes(3)-1], block, 4, 3, 0) })
	require.Panics(t, func() { lanes.Pick(block, block, 3, 3, nil, 0) })
}

// BenchmarkKernel works on as many bytes as its namesake in package kernel.
func BenchmarkKernel(b *testing.B) {
	values, packed := blocksOf(1, 8, scrambled), blocksOf(1, 8, scrambled)
	bench := func(name string, run func()) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(values)))
			for b.Loop() {
				run()
			}
		})
	}
	bench("copy", func() { copy(values, packed) })
	for _, shape := range [][2]int{{1, 3}, {2, 7}, {4, 13}, {8, 6}, {8, 37}} {
		w, bits := shape[0], shape[1]
		for level := range tier.Each {
			bench(fmt.Sprintf("Unpack/%d/%dbits/%v", w, bits, level), func() { lanes.Unpack(values, packed, w, bits, 5) })
		}
		for level := range tier.Each {
			bench(fmt.Sprintf("Pack/%d/%dbits/%v", w, bits, level), func() { lanes.Pack(packed, values, w, bits, 5) })
		}
	}
	bases := kernel.Bytes(make([]uint64, 16))
	bench("Untranspose/8", func() { lanes.Untranspose(values, packed, 8) })
	bench("Undelta/8", func() { lanes.Undelta(values, packed, bases, 8) })
}
