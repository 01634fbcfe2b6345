package kernel_test

import (
	"bytes"
	"math/big"
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/kernel"
)

func TestFill(t *testing.T) {
	trials(t, func(t trial) {
		for _, w := range anyWidths {
			dst, value := t.noise(t.n*w), t.noise(w)
			kernel.Fill(dst, value)
			t.sameBytes(bytes.Repeat(value, t.n), dst, w)
		}
	})
}

func TestAddAndRamp(t *testing.T) {
	trials(t, func(t trial) {
		for _, w := range intWidths {
			dst, src, base, step := t.noise(t.n*w), t.noise(t.n*w), t.Uint64(), t.Uint64()
			want := makeInts(t.n, w, func(i int) uint64 { return intAt(src, w, i) + base })
			kernel.Add(dst, src, w, base)
			t.sameBytes(want, dst, w)
			kernel.Add(src, src, w, base)
			t.sameBytes(want, src, w, "in place")

			kernel.Ramp(dst, w, base, step)
			t.sameBytes(makeInts(t.n, w, func(i int) uint64 { return base + uint64(i)*step }), dst, w, "ramp")
		}
	})
}

func TestZigZag(t *testing.T) {
	trials(t, func(t trial) {
		for _, w := range intWidths {
			dst, src := t.noise(t.n*w), t.noise(t.n*w)
			kernel.ZigZagDecode(dst, src, w)
			t.sameBytes(makeInts(t.n, w, func(i int) uint64 {
				v := intAt(src, w, i)
				if v%2 == 1 {
					return -(v/2 + 1)
				}
				return v / 2
			}), dst, w)
			kernel.ZigZagEncode(dst, dst, w)
			t.sameBytes(src, dst, w)
		}
	})
}

func TestALPDecode(t *testing.T) {
	trials(t, func(t trial) {
		testALP(t, 4, kernel.ALPDecode32)
		testALP(t, 8, kernel.ALPDecode64)
	})
}

func testALP[F kernel.Float, I kernel.Signed](t trial, width int, decode func([]F, []I, F, F)) {
	// The edges are the limits of int64, and halfway cases of rounding.
	edges := []uint64{0, 1<<64 - 1, 1 << 63, 1<<63 - 1, 1<<53 + 1, 1<<53 + 3, 1<<62 + 1<<9, 1<<62 + 1<<9 + 1, 1 << 31, 1<<24 + 1}
	for _, scale := range [][2]F{{1, 1}, {1e3, 1e-7}} {
		raw := t.ints(width, func(i int) uint64 {
			if i < len(edges) {
				return edges[i]
			}
			return uint64(int64(t.Uint64()) >> t.IntN(64))
		})
		var want []F
		for _, v := range kernel.Cast[I](raw) {
			want = append(want, F(F(v)*scale[0])*scale[1]) //nolint:unconvert // It forces the first rounding.
		}
		decode(kernel.Cast[F](raw), kernel.Cast[I](raw), scale[0], scale[1])
		t.sameBytes(kernel.Bytes(want), raw, width, scale)
	}
}

func TestWidenAndNarrow(t *testing.T) {
	trials(t, func(t trial) {
		for k, narrow := range wideWidths {
			for _, wide := range wideWidths[k:] {
				src := t.noise(t.n * narrow)
				for _, signed := range []bool{false, true} {
					dst, want := t.noise(t.n*wide), make([]byte, 0, t.n*wide)
					for v := range slices.Chunk(src, narrow) {
						var pad byte
						if signed && v[narrow-1] >= 0x80 {
							pad = 0xff
						}
						for want = append(want, v...); len(want)%wide != 0; {
							want = append(want, pad)
						}
					}
					kernel.Widen(dst, wide, src, narrow, signed)
					t.sameBytes(want, dst, narrow, "to", wide, signed)
				}

				dst, src, want := src, t.noise(t.n*wide), []byte{}
				for v := range slices.Chunk(src, wide) {
					want = append(want, v[:narrow]...)
				}
				kernel.Narrow(dst, narrow, src, wide)
				t.sameBytes(want, dst, wide, "to", narrow)
				kernel.Narrow(src, narrow, src, wide)
				t.sameBytes(want, src[:len(want)], wide, "in place to", narrow)
			}
		}
	})
}

func TestSum128(t *testing.T) {
	trials(t, func(t trial) {
		words := kernel.Cast[uint64](t.noise(8 * t.n))
		for _, signed := range []bool{false, true} {
			want := new(big.Int)
			for _, w := range words {
				if signed {
					want.Add(want, big.NewInt(int64(w)))
				} else {
					want.Add(want, new(big.Int).SetUint64(w))
				}
			}
			lo, hi := kernel.Sum128(words, signed)
			got := new(big.Int).Lsh(big.NewInt(int64(hi)), 64)
			require.Equal(t, want.String(), got.Add(got, new(big.Int).SetUint64(lo)).String())
		}
	})
}

func TestOnesCount(t *testing.T) {
	trials(t, func(t trial) {
		data, want := t.noise(8*t.n), 0
		for _, b := range data {
			want += bits.OnesCount8(b)
		}
		require.Equal(t, want, kernel.OnesCount(kernel.Cast[uint64](data)))
	})
}
