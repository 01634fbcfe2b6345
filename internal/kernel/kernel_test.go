package kernel_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/kernel/tier"
	"github.com/vortex/vortex/internal/test/guard"
)

// Each test holds every tier, the plain twins too, to a naive model.

var (
	intWidths  = []int{1, 2, 4, 8}
	wideWidths = []int{1, 2, 4, 8, 16, 32}
	anyWidths  = []int{1, 2, 3, 4, 8, 12, 16, 32, 64}
	lengths    = []int{0, 1, 2, 7, 8, 9, 31, 32, 33, 63, 64, 65, 127, 128, 129, 256, 511, 1031, 2177}
)

// trial is one run of a kernel on n elements.
type trial struct {
	*testing.T
	*rand.Rand
	n     int
	place func(testing.TB, []byte) []byte
}

// placements put a buffer against the guard page after it, against the one before it,
// and at an odd address.
var placements = map[string]func(testing.TB, []byte) []byte{
	"end":   guard.Copy,
	"start": guard.CopyAtStart,
	"odd":   func(_ testing.TB, b []byte) []byte { return append([]byte{0}, b...)[1:] },
}

func trials(t *testing.T, test func(t trial)) {
	for level := range tier.Each {
		for name, place := range placements {
			for _, n := range lengths {
				t.Run(fmt.Sprintf("%v/%s/%d", level, name, n), func(t *testing.T) {
					test(trial{t, rand.New(rand.NewPCG(uint64(n), uint64(len(name)))), n, place})
				})
			}
		}
	}
}

func (t trial) copy(b []byte) []byte { return t.place(t, b) }

// noise returns random bytes. Outputs start as noise too, to show what is not written.
func (t trial) noise(size int) []byte { return t.copy(randomBytes(t.Rand, size)) }

func (t trial) ints(width int, value func(i int) uint64) []byte {
	return t.copy(makeInts(t.n, width, value))
}

// bitmap returns n bits, each set with the given chance, and set bits after them.
func (t trial) bitmap(chance float64) []byte {
	return t.copy(makeBitmap((t.n+7)/8*8, func(i int) bool { return i >= t.n || t.Float64() < chance }))
}

func (t trial) sameBytes(want, got []byte, context ...any) {
	t.Helper()
	if !slices.Equal(want, got) {
		require.Equal(t, want, got, "case %v", context)
	}
}

func place[T any](t trial, v []T) []T { return kernel.Cast[T](t.copy(kernel.Bytes(v))) }

func randomBytes(r *rand.Rand, size int) []byte {
	return makeInts(size/8+1, 8, func(int) uint64 { return r.Uint64() })[:size]
}

func makeInts(n, width int, value func(i int) uint64) []byte {
	b := make([]byte, 0, n*width)
	for i := range n {
		for v, k := value(i), 0; k < width; k++ {
			b = append(b, byte(v>>(8*k)))
		}
	}
	return b
}

func makeBitmap(n int, set func(i int) bool) []byte {
	b := make([]byte, (n+7)/8)
	for i := range n {
		if set(i) {
			b[i/8] |= 1 << (i % 8)
		}
	}
	return b
}

func isSet(bitmap []byte, i int) bool { return bitmap == nil || bitmap[i/8]>>(i%8)&1 != 0 }

func intAt(b []byte, width, i int) (v uint64) {
	for k, c := range b[i*width:][:width] {
		v |= uint64(c) << (8 * k)
	}
	return v
}

func signedBig(littleEndian []byte) *big.Int {
	b := slices.Clone(littleEndian)
	slices.Reverse(b)
	v := new(big.Int).SetBytes(b)
	if b[0] >= 0x80 {
		v.Sub(v, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return v
}

func TestCastSharesMemory(t *testing.T) {
	b := []byte{1, 0, 2, 0, 9}
	v := kernel.Cast[uint16](b)
	require.Equal(t, []uint16{1, 2}, v)
	kernel.Bytes(v)[3] = 7
	require.Equal(t, []byte{1, 0, 2, 7, 9}, b)
	require.Empty(t, kernel.Cast[uint64](b))
}

func TestMisusePanics(t *testing.T) {
	// Spare capacity must not count as room.
	short, src, offsets := make([]byte, 7, 1<<16), make([]byte, 1024), make([]uint32, 1024)
	ones := slices.Repeat([]byte{0xff}, 1024)
	for range tier.Each {
		for name, call := range map[string]func(){
			"Add":            func() { kernel.Add(short, src, 4, 1) },
			"Add width":      func() { kernel.Add(src, src, 3, 1) },
			"ZigZagDecode":   func() { kernel.ZigZagDecode(short, src, 4) },
			"ZigZagEncode":   func() { kernel.ZigZagEncode(short, src, 4) },
			"Widen":          func() { kernel.Widen(short, 8, src, 4, true) },
			"Widen width":    func() { kernel.Widen(ones, 2, src, 4, true) },
			"Narrow":         func() { kernel.Narrow(short, 2, src, 4) },
			"Gather":         func() { kernel.Gather(short, src, 4, src, 1) },
			"GatherBits":     func() { kernel.GatherBits(short, src, src, 1) },
			"InRange":        func() { kernel.InRange(short, src, 0, 1) },
			"Compress":       func() { kernel.Compress(short, src, 1, ones) },
			"Compress mask":  func() { kernel.Compress(ones, src, 1, short) },
			"ExpandRuns":     func() { kernel.ExpandRuns(short, src, 1, []uint32{500}) },
			"Views":          func() { kernel.Views(short, src, offsets, 0) },
			"PrefixSum":      func() { kernel.PrefixSum(offsets, src, 1) },
			"MinMaxValid":    func() { kernel.MinMaxValid(src, short) },
			"MinMaxWide":     func() { kernel.MinMaxWide(src, 16, short) },
			"MinMax nothing": func() { kernel.MinMax(src[:0]) },
		} {
			require.Panics(t, call, name)
		}
	}
}
