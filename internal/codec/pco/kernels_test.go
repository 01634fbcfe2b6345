package pco

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/kernel/tier"
)

// These tests compare the kernels that this processor uses with their plain Go twins.

func randomWords(r *rand.Rand, n int) []uint64 {
	words := make([]uint64, n)
	for i := range words {
		words[i] = r.Uint64()>>r.IntN(64) ^ []uint64{0, 1 << 63, 1 << 31, 1<<63 - 1, 1<<31 - 1}[r.IntN(5)]
	}
	return words
}

func TestLowerTiers(t *testing.T) {
	best := tier.Current
	for current := range tier.Each {
		if current < best {
			t.Run(current.String()+" kernels", TestReadKernelsMatchTheirTwins)
			t.Run(current.String()+" goldens", TestDecodesWhatTheCrateWrote)
		}
	}
}

func TestReadKernelsMatchTheirTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		tableLog, widest := uint(1+r.IntN(maxTableLog)), r.IntN(65)
		counts, total := make([]uint32, 2+r.IntN(min(1<<tableLog, 300)-1)), uint32(0)
		for i := range counts {
			counts[i] = 1 + r.Uint32N(1<<r.IntN(16))
			total += counts[i]
		}
		var bins []bin
		for _, weight := range weigh(counts, total, 1<<tableLog) {
			bins = append(bins, bin{r.Uint64(), weight, uint8(min(r.IntN(2*widest+1), widest))})
		}
		s := newStream(64, 0, tableLog, bins)
		src := guarded(t, s.batchBytes)
		for i := range src {
			src[i] = byte(r.Uint32())
		}
		n, start := min(1+r.IntN(2*batchSize), batchSize), uint(r.IntN(8))
		var got, want cursor
		for i := range got.states {
			got.states[i] = r.Uint32N(1 << tableLog)
		}
		want.states = got.states

		pos := readBinsGo(&want.batch, 0, n, &s.table, &want.states, src, start)
		require.Equal(t, pos, readBins(&got.batch, n, &s.table, &got.states, src, start))
		require.Equal(t, want, got)
		end := readOffsetsGo(&want.latents, &want.batch, 0, n, src, pos)
		require.Equal(t, end, readOffsets(&got.latents, &got.batch, n, s.widest, src, pos))
		require.Equal(t, want, got)
	}
}

func TestArithmeticKernelsMatchTheirTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for n := range batchSize + 1 {
		primary, secondary, x := randomWords(r, n), randomWords(r, n), r.Uint64()
		got, want := slices.Clone(primary), slices.Clone(primary)
		require.Equal(t, runningSumGo(want, x), runningSum(got, x))
		multiplyAdd(got, secondary, x)
		multiplyAddGo(want, secondary, x)
		require.Equal(t, want, got)

		for typ := range Float64 + 1 {
			got, want = slices.Clone(primary), slices.Clone(primary)
			if typ.isFloat() {
				base := typ.float(typ.floatBits(r.NormFloat64()))
				multiplyFloats(got, secondary, typ, base)
				multiplyFloatsGo(want, secondary, typ, base)
			}
			gotBytes, wantBytes := bytes.Repeat([]byte{0xaa}, n*typ.Size()+64), bytes.Repeat([]byte{0xaa}, n*typ.Size()+64)
			storeNumbers(gotBytes, got, typ)
			storeNumbersGo(wantBytes, want, typ)
			require.Equal(t, wantBytes, gotBytes, "%d of type %d", n, typ)
		}
	}
}
