package kernel_test

import (
	"bytes"
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/kernel"
)

func TestGather(t *testing.T) {
	trials(t, func(t trial) {
		for _, w := range anyWidths {
			dst := t.noise(t.n * w)
			for _, cw := range intWidths {
				// Tables of up to 256 bytes take another path.
				for _, size := range []int{1 + t.IntN(8), 1 + t.IntN(256/w), 256 / w, 256/w + 1 + t.IntN(300)} {
					values, codes := t.noise(size*w), t.codes(cw, size)
					want := make([]byte, 0, t.n*w)
					for i := range t.n {
						want = append(want, values[int(intAt(codes, cw, i))*w:][:w]...)
					}
					require.True(t, kernel.Gather(dst, values, w, codes, cw))
					t.sameBytes(want, dst, w, cw, size)
					if t.spoil(codes, cw, size) {
						require.False(t, kernel.Gather(dst, values, w, codes, cw), "%d %d %d", w, cw, size)
					}
				}
			}
			require.Equal(t, t.n == 0, kernel.Gather(dst, nil, w, make([]byte, t.n), 1))
		}
	})
}

func TestGatherBits(t *testing.T) {
	trials(t, func(t trial) {
		for _, cw := range intWidths {
			for _, size := range []int{1, 16, 17, 129, 256, 257, 5000} {
				dst, codes := t.noise((t.n+7)/8), t.codes(cw, size)
				table := t.copy(makeInts(size, 1, func(int) uint64 { return t.Uint64() * t.Uint64N(2) }))
				require.True(t, kernel.GatherBits(dst, table, codes, cw))
				t.sameBytes(makeBitmap(t.n, func(i int) bool { return table[intAt(codes, cw, i)] != 0 }), dst, cw, size)
				if t.spoil(codes, cw, size) {
					require.False(t, kernel.GatherBits(dst, table, codes, cw))
				}
			}
		}
	})
}

func (t trial) codes(width, size int) []byte {
	return t.ints(width, func(int) uint64 { return t.Uint64N(uint64(size)) })
}

// spoil puts one code out of range, just or by its highest bit, if the width allows.
func (t trial) spoil(codes []byte, width, size int) bool {
	if t.n == 0 || width == 1 && size > 255 {
		return false
	}
	bad := uint64(size) | t.Uint64N(2)<<(8*width-1)
	copy(codes[t.IntN(t.n)*width:], makeInts(1, width, func(int) uint64 { return bad }))
	return true
}

func TestCompress(t *testing.T) {
	trials(t, func(t trial) {
		for _, w := range anyWidths {
			for _, chance := range []float64{0, 0.03, 0.2, 0.7, 1} {
				src, mask, want := t.noise(t.n*w), t.bitmap(chance), []byte{}
				for i := range t.n {
					if isSet(mask, i) {
						want = append(want, src[i*w:][:w]...)
					}
				}
				for _, dst := range [][]byte{t.noise(len(want)), src} {
					require.Equal(t, len(want)/w, kernel.Compress(dst, src, w, mask))
					t.sameBytes(want, dst[:len(want)], w, chance)
				}
			}
		}
	})
}

func TestExpandRuns(t *testing.T) {
	trials(t, func(t trial) {
		for _, w := range anyWidths {
			for _, longest := range []int{2, 9, 300} {
				var ends []uint32
				var values, want []byte
				for end := 0; end < t.n; {
					value, length := randomBytes(t.Rand, w), min(t.IntN(longest+1), t.n-end)
					end += length
					ends, values = append(ends, uint32(end)), append(values, value...)
					want = append(want, bytes.Repeat(value, length)...)
				}
				dst := t.noise(t.n * w)
				kernel.ExpandRuns(dst, t.copy(values), w, place(t, ends))
				t.sameBytes(want, dst, w, longest)
			}
		}
	})
}

func TestCompressBits(t *testing.T) {
	trials(t, func(t trial) {
		t.n *= 3
		for _, chance := range []float64{0, 0.05, 0.5, 0.99, 1} {
			src, mask := t.bitmap(0.5), t.bitmap(chance)
			var kept []bool
			for i := range t.n {
				if mask[i/8]>>(i%8)&1 != 0 {
					kept = append(kept, src[i/8]>>(i%8)&1 != 0)
				}
			}
			want, dst := makeBitmap(len(kept), func(i int) bool { return kept[i] }), t.noise(8*(len(kept)/64+1))
			kernel.CompressBits(kernel.Cast[uint64](dst), src, mask, t.n)
			t.sameBytes(want, dst[:len(want)], chance)
		}
	})
}

func TestSortByWord(t *testing.T) {
	trials(t, func(t trial) {
		for _, varying := range []uint64{0, 3, 0x81 << 56, 1<<64 - 1} {
			entries := make([]kernel.Keyed, t.n)
			for i := range entries {
				entries[i] = kernel.Keyed{Word: t.Uint64() & varying, Row: uint32(i)}
			}
			want := slices.Clone(entries)
			slices.SortStableFunc(want, func(a, b kernel.Keyed) int { return cmp.Compare(a.Word, b.Word) })
			kernel.SortByWord(entries, make([]kernel.Keyed, t.n))
			require.Equal(t, want, entries)
		}
	})
}

func TestFillForward(t *testing.T) {
	trials(t, func(t trial) {
		for _, w := range wideWidths {
			data, valid := t.noise(t.n*w), t.bitmap(t.Float64())
			want := slices.Clone(data)
			for i := 1; i < t.n; i++ {
				if valid[i/8]>>(i%8)&1 == 0 {
					copy(want[i*w:][:w], want[(i-1)*w:])
				}
			}
			kernel.FillForward(data, w, valid)
			t.sameBytes(want, data, w)
		}
	})
}

func TestProbe(t *testing.T) {
	trials(t, func(t trial) {
		s, slots := kernel.Seeds{First: t.Uint64(), Second: t.Uint64()}, make([]uint32, 64)
		random := func() [2]uint64 { return [2]uint64{1 << t.IntN(8), 1 << (56 + t.IntN(8))} }
		var known [][2]uint64
		for range 1 + t.IntN(60) {
			if key := random(); slots[s.Hash(key)%64] == 0 {
				known = append(known, key)
				slots[s.Hash(key)%64] = uint32(len(known))
			}
		}
		keys := make([][2]uint64, 1+t.n%64)
		for i := range keys {
			keys[i] = random()
		}
		codes := place(t, make([]uint32, len(keys)))
		found := kernel.Probe(codes, place(t, keys), place(t, known), place(t, slots), s)
		require.Zero(t, found>>len(keys))
		for i, key := range keys {
			want := slices.Index(known, key)
			require.Equal(t, want >= 0, found>>i&1 == 1)
			require.True(t, want < 0 || want == int(codes[i]))
		}
	})
}

func TestGatherXor(t *testing.T) {
	trials(t, func(t trial) {
		for _, w := range intWidths {
			for _, cw := range intWidths {
				count := 1 + t.IntN(9)
				values, rest, codes := t.noise(count*w), t.noise(t.n*w), t.ints(cw, func(int) uint64 { return uint64(t.IntN(count)) })
				dst := t.noise(t.n * w)
				require.True(t, kernel.GatherXor(dst, values, w, codes, cw, rest))
				t.sameBytes(makeInts(t.n, w, func(i int) uint64 { return intAt(values, w, int(intAt(codes, cw, i))) ^ intAt(rest, w, i) }), dst, w, cw)
				if t.n > 0 {
					codes[t.IntN(t.n)*cw] = byte(count)
					require.False(t, kernel.GatherXor(dst, values, w, codes, cw, rest))
				}
			}
		}
	})
}
