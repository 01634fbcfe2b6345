package kernel_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/kernel/tier"
)

func TestViews(t *testing.T) {
	const buffer = 0x81020304
	trials(t, func(t trial) {
		for _, longest := range []int{0, 1, 13, 30, 600} {
			offsets := []uint32{t.Uint32N(3)}
			for i := range t.n {
				offsets = append(offsets, offsets[i]+uint32(t.IntN(longest+1)))
			}
			data, want := t.noise(int(offsets[t.n])), make([]byte, 16*t.n)
			for i := range t.n {
				view, value := want[16*i:][:16], data[offsets[i]:offsets[i+1]]
				binary.LittleEndian.PutUint32(view, uint32(len(value)))
				if copy(view[4:], value) < len(value) {
					binary.LittleEndian.PutUint32(view[8:], buffer)
					binary.LittleEndian.PutUint32(view[12:], offsets[i])
				}
			}
			dst := t.noise(16 * t.n)
			kernel.Views(dst, data, place(t, offsets), buffer)
			t.sameBytes(want, dst, longest)
		}
	})
}

func TestPrefixSum(t *testing.T) {
	trials(t, func(t trial) {
		for _, w := range intWidths {
			for _, limit := range []uint64{20, math.MaxUint64} {
				src := t.ints(w, func(int) uint64 { return t.Uint64N(limit) })
				want, sum := []uint32{0}, new(big.Int)
				for i := range t.n {
					want = append(want, want[i]+uint32(intAt(src, w, i)))
					sum.Add(sum, new(big.Int).SetUint64(intAt(src, w, i)))
				}
				if !sum.IsUint64() {
					sum.SetUint64(math.MaxUint64)
				}
				dst := t.noise(4 * (t.n + 1))
				require.Equal(t, sum.Uint64(), kernel.PrefixSum(kernel.Cast[uint32](dst), src, w))
				t.sameBytes(kernel.Bytes(want), dst, w)
			}
		}
	})
}

func TestIsASCII(t *testing.T) {
	trials(t, func(t trial) {
		b := t.ints(1, func(int) uint64 { return t.Uint64N(0x80) })
		require.True(t, kernel.IsASCII(b))
		for i := range b {
			b[i] ^= 0x80
			require.False(t, kernel.IsASCII(b), i)
			b[i] ^= 0x80
		}
	})
}

func TestValidUTF8(t *testing.T) {
	trials(t, func(t trial) {
		for _, highest := range []int32{0x7f, 0x100, 0xffff, utf8.MaxRune} {
			var text []byte
			for len(text) < t.n {
				text = utf8.AppendRune(text, t.Int32N(highest+1))
			}
			require.True(t, kernel.ValidUTF8(t.copy(text)))
			b := t.copy(text[:t.n])
			require.Equal(t, utf8.Valid(b), kernel.ValidUTF8(b))
			for range min(t.n, 40) {
				i, flip := t.IntN(t.n), byte(t.Uint32())
				b[i] ^= flip
				require.Equal(t, utf8.Valid(b), kernel.ValidUTF8(b), i)
				b[i] ^= flip
			}
		}
	})
}

// Every pair of bytes, with each number of continuations after it, is tried across each
// kind of seam: between halves of a vector, between steps, and before the plain tail.
func TestValidUTF8AtSeams(t *testing.T) {
	for level := range tier.Each {
		for _, at := range []int{14, 31, 62, 125, 127} {
			for continuations := range 3 {
				b := bytes.Repeat([]byte("a"), 132)
				copy(b[at+2:], "\x80\xbf"[:continuations])
				for pair := range 1 << 16 {
					binary.LittleEndian.PutUint16(b[at:], uint16(pair))
					if want := utf8.Valid(b[at:][:4]); kernel.ValidUTF8(b) != want {
						require.Failf(t, "wrong verdict", "%v: % x at %d: want %v", level, b[at:][:4], at, want)
					}
				}
			}
		}
	}
}
