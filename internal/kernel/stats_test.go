package kernel_test

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/kernel"
)

func TestIntegerScans(t *testing.T) {
	trials(t, func(t trial) {
		testIntegers[int8](t)
		testIntegers[int16](t)
		testIntegers[int32](t)
		testIntegers[int64](t)
		testIntegers[uint8](t)
		testIntegers[uint16](t)
		testIntegers[uint32](t)
		testIntegers[uint64](t)
	})
}

func TestMaxEnd(t *testing.T) {
	trials(t, func(t trial) {
		for _, shift := range []int{0, 1, 12} { // only the first lets sums pass 32 bits
			offsets, sizes := make([]uint32, t.n), make([]uint32, t.n)
			var want uint64
			for i := range offsets {
				offsets[i], sizes[i] = t.Uint32()>>shift, t.Uint32()>>shift
				want = max(want, uint64(offsets[i])+uint64(sizes[i]))
			}
			require.Equal(t, want, kernel.MaxEnd(place(t, offsets), place(t, sizes)))
		}
	})
}

func testIntegers[T kernel.Integer](t trial) {
	random := func() T { return T(t.Uint64()) }
	// Besides noise, a flat array with two outliers shows if any position is skipped.
	noise, flat := make([]T, t.n), slices.Repeat([]T{random()}, t.n)
	for i := range noise {
		noise[i] = random()
	}
	for range min(2, t.n) {
		flat[t.IntN(t.n)] = random()
	}
	for _, v := range [][]T{place(t, noise), place(t, flat)} {
		testMinMax(t, v)
		testInRange(t, v)
		testSorted(t, v)
	}
}

func testMinMax[T kernel.Integer](t trial, v []T) {
	if t.n > 0 {
		lo, hi := kernel.MinMax(v)
		require.Equal(t, []T{slices.Min(v), slices.Max(v)}, []T{lo, hi})
	}
	for _, valid := range [][]byte{nil, t.bitmap(0), t.bitmap(0.02), t.bitmap(0.6)} {
		var kept []T
		for i, x := range v {
			if isSet(valid, i) {
				kept = append(kept, x)
			}
		}
		lo, hi, found := kernel.MinMaxValid(v, valid)
		require.Equal(t, len(kept) > 0, found)
		if found {
			require.Equal(t, []T{slices.Min(kept), slices.Max(kept)}, []T{lo, hi})
		}
	}
}

func testInRange[T kernel.Integer](t trial, v []T) {
	if t.n == 0 {
		return
	}
	a, b, dst := v[t.IntN(t.n)], v[t.IntN(t.n)], t.noise((t.n+7)/8)
	for _, r := range [][2]T{{min(a, b), max(a, b)}, {a, a}, {slices.Min(v), slices.Max(v)}} {
		kernel.InRange(dst, v, r[0], r[1])
		t.sameBytes(makeBitmap(t.n, func(i int) bool { return r[0] <= v[i] && v[i] <= r[1] }), dst, r)
	}
}

func testSorted[T kernel.Integer](t trial, v []T) {
	slices.Sort(v)
	require.True(t, kernel.Sorted(v))
	for i := t.n - 1; i > 0; i -= 1 + t.IntN(t.n/8+1) {
		v[i], v[i-1] = v[i-1], v[i]
		require.Equal(t, v[i] == v[i-1], kernel.Sorted(v), i)
		v[i], v[i-1] = v[i-1], v[i]
	}
}

func TestMinMaxWide(t *testing.T) {
	trials(t, func(t trial) {
		for _, w := range []int{16, 32} {
			for _, outliers := range []int{0, 1, 1, 1, t.n} {
				src := t.noise(t.n * w)
				kernel.Widen(src, w, t.noise(t.n*8), 8, true)
				for range min(outliers, t.n) {
					src[t.IntN(t.n)*w+7+t.IntN(w-7)] ^= 0x80
				}
				for _, valid := range [][]byte{nil, t.bitmap(0), t.bitmap(0.5)} {
					testMinMaxWide(t, src, w, valid)
				}
			}
		}
	})
}

func testMinMaxWide(t trial, src []byte, w int, valid []byte) {
	var kept []*big.Int
	for i := range t.n {
		if isSet(valid, i) {
			kept = append(kept, signedBig(src[i*w:][:w]))
		}
	}
	lo, hi, found := kernel.MinMaxWide(src, w, valid)
	require.Equal(t, len(kept) > 0, found)
	if found {
		require.Equal(t, slices.MinFunc(kept, (*big.Int).Cmp).String(), signedBig(kernel.Bytes(lo[:])).String())
		require.Equal(t, slices.MaxFunc(kept, (*big.Int).Cmp).String(), signedBig(kernel.Bytes(hi[:])).String())
	}
}

func TestFloatScans(t *testing.T) {
	nan, inf, minusZero := math.NaN(), math.Inf(1), math.Copysign(0, -1)
	trials(t, func(t trial) {
		noise := make([]float64, t.n+1)
		for i := range noise {
			noise[i] = t.NormFloat64()
		}
		for _, pool := range [][]float64{
			noise, append(noise, nan), {nan}, {0, minusZero}, {0, -nan}, {minusZero, nan}, {0, 1, -nan}, {minusZero, -1, nan},
			{0, minusZero, 1}, {0, minusZero, -1}, {inf}, {-inf, nan}, {inf, -inf, nan, 2},
		} {
			testFloats[float32](t, pool)
			testFloats[float64](t, pool)
		}
	})
}

func testFloats[T kernel.Float](t trial, pool []float64) {
	pick := func() T { return T(pool[t.IntN(len(pool))]) }
	v := place(t, make([]T, t.n))
	var numbers []T
	for i := range v {
		if v[i] = pick(); math.IsNaN(float64(v[i])) && i%2 == 0 {
			signal(kernel.Bytes(v[i : i+1]))
		}
		if !math.IsNaN(float64(v[i])) {
			numbers = append(numbers, v[i])
		}
	}
	lo, hi, nans := kernel.MinMaxFloat(v)
	require.Equal(t, t.n-len(numbers), nans)
	if len(numbers) > 0 {
		t.sameBytes(kernel.Bytes([]T{slices.Min(numbers), slices.Max(numbers)}), kernel.Bytes([]T{lo, hi}), lo, hi)
	}

	dst, lo, hi := t.noise((t.n+7)/8), pick(), pick()
	if lo > hi {
		lo, hi = hi, lo
	}
	kernel.InRangeFloat(dst, v, lo, hi)
	t.sameBytes(makeBitmap(t.n, func(i int) bool { return lo <= v[i] && v[i] <= hi }), dst, lo, hi)
}

// signal turns a quiet NaN into a signalling one.
func signal(nan []byte) {
	quietBit := map[int]int{4: 22, 8: 51}[len(nan)]
	nan[quietBit/8] &^= 1 << (quietBit % 8)
	nan[0] |= 1
}

func TestCountRuns(t *testing.T) {
	trials(t, func(t trial) {
		for _, w := range intWidths {
			var v uint64
			runs := 0
			src := t.ints(w, func(i int) uint64 {
				if i == 0 || t.IntN(3) == 0 {
					v ^= 1 << t.IntN(8*w)
					runs++
				}
				return v
			})
			require.Equal(t, runs, kernel.CountRuns(src, w))
		}
	})
}
