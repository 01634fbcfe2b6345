package pco

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func encoded(t testing.TB, typ Type, values []byte) container {
	chunks, err := Encode(typ, values)
	require.NoError(t, err)
	return container{Header(), chunks}
}

func (c container) size() (n int) {
	for _, chunk := range c.chunks {
		n += len(chunk.Meta)
		for _, page := range chunk.Pages {
			n += len(page.Data)
		}
	}
	return n
}

// roundTrip also holds the encoder to what format version 3 has.
func roundTrip(t *testing.T, typ Type, values []byte) {
	c := encoded(t, typ, values)
	got, err := unmarshal(c.marshal()).decode(nil, typ)
	require.NoError(t, err)
	require.True(t, bytes.Equal(values, got), "%d bytes of type %d", len(values), typ)
	for _, encoded := range c.chunks {
		chunk, err := ParseChunk(versionDeltaVariants, typ, encoded.Meta)
		require.NoError(t, err)
		require.NotEqual(t, modeDict, chunk.mode.kind)
		require.NotEqual(t, deltaConv, chunk.delta.kind)
	}
}

func TestRoundTrip(t *testing.T) {
	names := []string{"noise"}
	for shape := range shapes {
		names = append(names, shape)
	}
	for _, shape := range names {
		t.Run(shape, func(t *testing.T) {
			for _, typ := range []Type{Uint16, Uint32, Uint64, Int16, Int32, Int64, Float16, Float32, Float64} {
				values := sample(shape, typ, PageValues+300)
				for _, n := range []int{0, 1, 2, 9, 256, 257, 1000, PageValues + 1, PageValues + 300} {
					roundTrip(t, typ, values[:n*typ.Size()])
				}
			}
		})
	}
}

// A sample misses these, so they meet a plan that was not made for them.
func TestRoundTripWithOutliers(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, bench := range append(benchmarks, struct{ shape, typ string }{"cents", "f32"}) {
		typ := typeNames[bench.typ]
		values := sample(bench.shape, typ, MaxChunkValues+5)
		for range 100 {
			copy(values[r.IntN(len(values)):], pack(r.Uint64()|uint64(-r.IntN(2))<<20, 64, r.Uint64(), 64))
		}
		roundTrip(t, typ, values)
	}
}

func TestEncodeFindsStructure(t *testing.T) {
	const n = 20000
	for _, test := range []struct {
		shape string
		typ   Type
		mode  modeKind
		delta deltaKind
		bits  float64 // for each value: a little over the entropy
	}{
		{"constant", Int64, modeClassic, deltaNone, 0.01},
		{"strided", Int32, modeIntMult, deltaNone, 12.1},
		{"rising", Uint32, modeClassic, deltaConsecutive, 2.75},
		{"curved", Int64, modeClassic, deltaConsecutive, 2.4},
		{"periodic", Uint16, modeClassic, deltaLookback, 0.25},
		{"cents", Float64, modeFloatMult, deltaNone, 18.4},
		{"turns", Float64, modeFloatMult, deltaNone, 14.4},
		{"narrowed", Float64, modeFloatQuant, deltaNone, 17.2},
		{"noise", Uint64, modeClassic, deltaNone, 64.01},
	} {
		values := sample(test.shape, test.typ, n)
		c := encoded(t, test.typ, values)
		chunk := golden{container: c, typ: test.typ}.chunk(t)
		assert.Equal(t, test.mode, chunk.mode.kind, test.shape)
		assert.Equal(t, test.delta, chunk.delta.kind, test.shape)
		assert.Less(t, float64(8*c.size())/n, test.bits, test.shape)

		estimate, err := EstimateSize(test.typ, values)
		require.NoError(t, err)
		assert.InDelta(t, c.size(), estimate, float64(c.size())/10+n/8, test.shape)
	}
}

func TestEncodeIgnoresEarlierWork(t *testing.T) {
	used := new(encoder)
	for _, bench := range benchmarks {
		typ := typeNames[bench.typ]
		values := sample(bench.shape, typ, 10000)
		assert.Equal(t, new(encoder).encode(typ, values), used.encode(typ, values), bench)
	}
}

func TestEncodeRefuses(t *testing.T) {
	_, err := Encode(Int8, []byte{1})
	require.ErrorContains(t, err, "16, 32 or 64 bits")
	_, err = EstimateSize(Int32, []byte{1, 2, 3})
	require.ErrorContains(t, err, "whole count")
}

func FuzzRoundTrip(f *testing.F) {
	for _, g := range goldens(f) {
		f.Add(uint8(g.typ), g.want[:min(len(g.want), 1200)])
	}
	f.Fuzz(func(t *testing.T, n uint8, values []byte) {
		if typ := Type(n) % (Float64 + 1); typ.Size() > 1 {
			roundTrip(t, typ, values[:len(values)/typ.Size()*typ.Size()])
		}
	})
}

func BenchmarkEncode(b *testing.B) {
	for _, bench := range benchmarks {
		b.Run(bench.shape+"-"+bench.typ, func(b *testing.B) {
			const n = 1 << 16
			typ := typeNames[bench.typ]
			values := sample(bench.shape, typ, n)
			for b.Loop() {
				encoded(b, typ, values)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/n, "ns/value")
		})
	}
}
