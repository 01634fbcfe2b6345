package kernel_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/kernel/tier"
)

// benchBytes keeps input and output together in the first-level cache. It is the size
// of the output, or for kernels that reduce, of the input.
const benchBytes = 8 << 10

type workload struct {
	name string
	run  func()
}

func workloads() (all []workload) {
	r := rand.New(rand.NewPCG(1, 2))
	add := func(run func(), name string, args ...any) {
		all = append(all, workload{fmt.Sprintf(name, args...), run})
	}
	below := func(n, width, limit int) []byte {
		return makeInts(n, width, func(int) uint64 { return r.Uint64N(uint64(limit)) })
	}
	dst, src, zeros := make([]byte, benchBytes), randomBytes(r, benchBytes), make([]byte, benchBytes)
	half := randomBytes(r, benchBytes/8)

	add(func() { kernel.CRC32(0, src) }, "CRC32")
	add(func() { kernel.Fill(dst, src[:4]) }, "Fill/4")
	add(func() { kernel.Add(dst, src, 4, 7) }, "Add/4")
	add(func() { kernel.Ramp(dst, 8, 7, 3) }, "Ramp/8")
	add(func() { kernel.ZigZagDecode(dst, src, 4) }, "ZigZagDecode/4")
	add(func() { kernel.ZigZagEncode(dst, src, 4) }, "ZigZagEncode/4")
	add(func() { kernel.ALPDecode32(kernel.Cast[float32](dst), kernel.Cast[int32](src), 10, 1e-3) }, "ALPDecode32")
	add(func() { kernel.ALPDecode64(kernel.Cast[float64](dst), kernel.Cast[int64](src), 10, 1e-3) }, "ALPDecode64")
	for _, w := range [][2]int{{1, 4}, {2, 8}, {4, 8}, {4, 16}, {8, 16}, {8, 32}, {16, 32}} {
		add(func() { kernel.Widen(dst, w[1], src[:benchBytes/w[1]*w[0]], w[0], true) }, "Widen/%dto%d", w[0], w[1])
	}
	for _, w := range [][2]int{{4, 1}, {8, 4}, {16, 8}} {
		add(func() { kernel.Narrow(dst, w[1], src, w[0]) }, "Narrow/%dto%d", w[0], w[1])
	}
	for _, size := range []int{7, 500} {
		for _, w := range []int{2, 4, 8, 16} {
			codes := below(benchBytes/w, 2, size)
			add(func() { kernel.Gather(dst, src[:size*w], w, codes, 2) }, "Gather/%d/of%d", w, size)
		}
		codes := below(benchBytes/2, 2, size)
		add(func() { kernel.GatherBits(dst, src[:size], codes, 2) }, "GatherBits/of%d", size)
	}
	sparse := makeBitmap(benchBytes, func(int) bool { return r.IntN(50) == 0 })
	for _, w := range []int{1, 4, 8, 16} {
		add(func() { kernel.Compress(dst, src, w, half) }, "Compress/%d/half", w)
		add(func() { kernel.Compress(dst, src, w, sparse) }, "Compress/%d/sparse", w)
		var ends []uint32
		for end := 0; end < benchBytes/w; {
			end = min(end+1+r.IntN(7), benchBytes/w)
			ends = append(ends, uint32(end))
		}
		add(func() { kernel.ExpandRuns(dst, src, w, ends) }, "ExpandRuns/%d", w)
	}

	add(func() { kernel.MinMax(kernel.Cast[int32](src)) }, "MinMax/int32")
	add(func() { kernel.MinMax(kernel.Cast[int64](src)) }, "MinMax/int64")
	add(func() { kernel.MinMax(kernel.Cast[uint64](src)) }, "MinMax/uint64")
	add(func() { kernel.MinMaxValid(kernel.Cast[int32](src), half) }, "MinMaxValid/int32")
	add(func() { kernel.MinMaxValid(kernel.Cast[int64](src), half) }, "MinMaxValid/int64")
	for _, w := range []int{16, 32} {
		wide := make([]byte, benchBytes)
		kernel.Widen(wide, w, src[:benchBytes/w*8], 8, true)
		add(func() { kernel.MinMaxWide(wide, w, nil) }, "MinMaxWide/%d", w)
		add(func() { kernel.MinMaxWide(wide, w, half) }, "MinMaxWide/%d/masked", w)
	}
	floats := make([]float64, benchBytes/8)
	kernel.ALPDecode64(floats, kernel.Cast[int64](src), 1, 1)
	add(func() { kernel.MinMaxFloat(floats) }, "MinMaxFloat/float64")
	add(func() { kernel.InRangeFloat(dst, floats, 0, 1e18) }, "InRangeFloat/float64")
	add(func() { kernel.InRange(dst, kernel.Cast[int16](src), 0, 9999) }, "InRange/int16")
	add(func() { kernel.InRange(dst, kernel.Cast[int64](src), 0, 1e18) }, "InRange/int64")
	add(func() { kernel.Sorted(kernel.Cast[uint32](zeros)) }, "Sorted/uint32")
	add(func() { kernel.MaxEnd(kernel.Cast[uint32](zeros), kernel.Cast[uint32](zeros)) }, "MaxEnd")
	add(func() { kernel.CountRuns(src, 4) }, "CountRuns/4")

	lengths, offsets := below(benchBytes/4-1, 1, 25), make([]uint32, benchBytes/4)
	kernel.PrefixSum(offsets, lengths, 1)
	add(func() { kernel.PrefixSum(kernel.Cast[uint32](dst), lengths, 1) }, "PrefixSum/1")
	add(func() { kernel.Views(dst, src, offsets[:benchBytes/16+1], 0) }, "Views")
	mixed := bytes.Repeat([]byte("São Paulo 東京"), benchBytes/17+1)[:benchBytes]
	add(func() { kernel.IsASCII(zeros) }, "IsASCII")
	views, copies := kernel.Cast[[2]uint64](below(benchBytes/4, 4, 20)), kernel.Cast[[2]uint64](dst)
	marks, slots, codes := make([]byte, len(views)/8), kernel.Cast[uint32](below(1024, 4, len(views))), make([]uint32, 64)
	add(func() { kernel.CleanViews(copies, views, marks) }, "CleanViews")
	add(func() { kernel.ViewLengths(views) }, "ViewLengths")
	add(func() { kernel.ViewsOutside(marks, views, (*[2][2]uint64)(views), 1<<57, 1<<60) }, "ViewsOutside")
	add(func() {
		for keys := range slices.Chunk(views, len(codes)) {
			kernel.Probe(codes, keys, views, slots, kernel.Seeds{First: 0x9e3779b97f4a7c15, Second: 0x2545f4914f6cdd1d})
		}
	}, "Probe")
	add(func() { kernel.Sum128(kernel.Cast[uint64](src), true) }, "Sum128")
	add(func() { kernel.CompressBits(kernel.Cast[uint64](dst), zeros, src, 8*benchBytes) }, "CompressBits")
	add(func() { kernel.OnesCount(kernel.Cast[uint64](src)) }, "OnesCount")
	fewCodes := below(benchBytes/4, 2, 7)
	add(func() { kernel.GatherXor(dst, src[:7*4], 4, fewCodes, 2, src) }, "GatherXor")
	add(func() { kernel.ValidUTF8(zeros) }, "ValidUTF8/ascii")
	add(func() { kernel.ValidUTF8(mixed) }, "ValidUTF8/mixed")
	return all
}

func BenchmarkKernel(b *testing.B) {
	bench := func(name string, run func()) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(benchBytes)
			for b.Loop() {
				run()
			}
		})
	}
	dst, src := make([]byte, benchBytes), make([]byte, benchBytes)
	bench("copy", func() { copy(dst, src) })
	for _, w := range workloads() {
		for level := range tier.Each {
			bench(w.name+"/"+level.String(), w.run)
		}
	}
}

func TestKernelsDoNotAllocate(t *testing.T) {
	for _, w := range workloads() {
		for level := range tier.Each {
			require.Zero(t, testing.AllocsPerRun(5, w.run), "%s/%v", w.name, level)
		}
	}
}
