package pco

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const goldenValues = 523

// golden is a file that the Rust crate wrote. See testdata/README.md.
type golden struct {
	container
	name string
	typ  Type
	want []byte
}

func goldens(t testing.TB) []golden {
	paths, err := filepath.Glob("testdata/*.pco")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	var all []golden
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		name := filepath.Base(path)
		parts := strings.Split(name, "-")
		typ := typeNames[parts[0]]
		all = append(all, golden{unmarshal(data), name, typ, sample(parts[1], typ, goldenValues)})
	}
	return all
}

func (g golden) chunk(t testing.TB) *Chunk {
	version, err := ParseHeader(g.header)
	require.NoError(t, err)
	chunk, err := ParseChunk(version, g.typ, g.chunks[0].Meta)
	require.NoError(t, err)
	return chunk
}

func TestDecodesWhatTheCrateWrote(t *testing.T) {
	modes, deltas, versions := map[modeKind]bool{}, map[deltaKind]bool{}, map[byte]bool{}
	for _, g := range goldens(t) {
		got, err := g.decode(nil, g.typ)
		require.NoError(t, err, g.name)
		assert.True(t, bytes.Equal(g.want, got), g.name)
		chunk := g.chunk(t)
		modes[chunk.mode.kind], deltas[chunk.delta.kind], versions[g.header[0]] = true, true, true
	}
	assert.Len(t, modes, 5)
	assert.Len(t, deltas, 4)
	assert.Len(t, versions, 2)
}

func TestDecodeRangeFromManyGoroutines(t *testing.T) {
	for _, g := range goldens(t) {
		chunk, page, size := g.chunk(t), g.chunks[0].Pages[0], g.typ.Size()
		var wg sync.WaitGroup
		for _, r := range [][2]int{{0, 0}, {0, 1}, {0, 256}, {3, 100}, {255, 257}, {257, page.Count}, {page.Count, page.Count}} {
			wg.Go(func() {
				got := make([]byte, (r[1]-r[0])*size)
				assert.NoError(t, chunk.DecodeRange(got, page.Data, page.Count, r[0]), g.name)
				assert.Equal(t, g.want[r[0]*size:r[1]*size], got, "%s %v", g.name, r)
			})
		}
		wg.Wait()
		assert.Error(t, chunk.DecodeRange(make([]byte, size), page.Data, page.Count, page.Count))
		assert.Error(t, chunk.DecodeRange(nil, page.Data, page.Count, -1))
		assert.ErrorIs(t, chunk.DecodeRange(nil, page.Data, math.MaxInt32, 0), ErrCorrupt)
	}
}

func TestTruncationIsAnError(t *testing.T) {
	for _, g := range goldens(t) {
		meta, page, chunk := g.chunks[0].Meta, g.chunks[0].Pages[0], g.chunk(t)
		for n := range meta {
			_, err := ParseChunk(newestVersion, g.typ, meta[:n:n])
			require.ErrorIs(t, err, ErrCorrupt, "%s: %d bytes of metadata", g.name, n)
		}
		dst := make([]byte, page.Count*g.typ.Size())
		for n := range page.Data {
			require.ErrorIs(t, chunk.DecodeRange(dst, page.Data[:n:n], page.Count, 0), ErrCorrupt, "%s: %d bytes of page", g.name, n)
		}
	}
}

func TestParseHeaderRefuses(t *testing.T) {
	for _, header := range [][]byte{nil, {2}, {4}, {5, 0}} {
		_, err := ParseHeader(header)
		assert.ErrorIs(t, err, ErrCorrupt, "%v", header)
	}
}

// pack joins fields given as pairs of value and width.
func pack(fields ...uint64) []byte {
	var b bitBuffer
	for i := 0; i < len(fields); i += 2 {
		b.write(fields[i], uint(fields[i+1]))
	}
	n := b.finish()
	return b.buf[:n]
}

func TestParseChunkNamesTheDamage(t *testing.T) {
	for want, meta := range map[string][]byte{
		"unknown mode 9":           pack(9, 4),
		"does not suit the type":   pack(2, 4, 1, 16),
		"dictionary of 33554431":   pack(4, 4, 1<<25-1, 25),
		"unknown delta encoding 4": pack(0, 4, 4, 4),
		"order 0":                  pack(0, 4, 1, 4, 0, 4),
		"window of 2^32":           pack(0, 4, 2, 4, 31, 5, 0, 5),
		"convolution overflows":    pack(0, 4, 3, 4, 0, 5, 1<<63, 64, 0, 5, 0, 32),
		"table of 2^15":            pack(0, 8, 15, 4, 2, 15, 0, 64, 0, 64),
		"offsets of 17 bits":       pack(0, 8, 0, 4, 1, 15, 0, 16, 17, 5),
		"bins weigh 2":             pack(0, 8, 2, 4, 2, 15, 0, 64),
		"padding that is not zero": pack(0, 8, 0, 4, 0, 15, 1, 1),
	} {
		_, err := ParseChunk(newestVersion, Uint16, meta)
		assert.ErrorIs(t, err, ErrCorrupt, want)
		assert.ErrorContains(t, err, want)
	}
}

func TestDecodePageNamesTheDamage(t *testing.T) {
	for want, meta := range map[string][]byte{
		"no bins":         pack(0, 8, 0, 19),
		"index 1 in":      pack(4, 4, 1, 28, 77, 16, 0, 4, 0, 4, 1, 15, 1, 32, 0, 6),
		"lookback of 17 ": pack(0, 4, 2, 4, 3, 5, 0, 5, 0, 4, 1, 15, 17, 32, 0, 6, 0, 4, 1, 15, 0, 21),
	} {
		chunk, err := ParseChunk(newestVersion, Uint16, meta)
		require.NoError(t, err, want)
		err = chunk.DecodeRange(make([]byte, 8), make([]byte, 8), 4, 0)
		assert.ErrorIs(t, err, ErrCorrupt, want)
		assert.ErrorContains(t, err, want)
	}
}

// No release of the crate writes this, but the format allows it.
func TestDeltasOfTheSecondary(t *testing.T) {
	meta := pack(1, 4, 100, 16, 1, 4, 1, 3, 1, 1, 0, 4, 1, 15, 0x8001, 16, 0, 5, 0, 4, 1, 15, 0x8002, 16, 0, 5)
	chunk, err := ParseChunk(newestVersion, Uint16, meta)
	require.NoError(t, err)
	got := make([]byte, 6)
	require.NoError(t, chunk.DecodeRange(got, pack(3, 16, 5, 16), 3, 0))
	assert.Equal(t, pack(305, 16, 407, 16, 509, 16), got)
}

func TestHalvesRoundToNearestEven(t *testing.T) {
	for h := range uint16(halfInfinity) {
		low, high := halfToFloat(h), min(halfToFloat(h+1), 0x1p16)
		middle := (low + high) / 2
		got := [...]uint16{floatToHalf(-low), floatToHalf(math.Nextafter(middle, 0)), floatToHalf(middle)}
		require.True(t, got == [...]uint16{h | halfSign, h, h + h&1}, "%#x gives %#x", h, got)
	}
}

func FuzzDecode(f *testing.F) {
	for _, g := range goldens(f) {
		page := g.chunks[0].Pages[0]
		f.Add(uint8(g.typ), g.chunks[0].Meta, page.Data, uint16(page.Count))
	}
	f.Fuzz(func(t *testing.T, typ uint8, meta, page []byte, count uint16) {
		chunk, err := ParseChunk(newestVersion, Type(typ), meta)
		if err != nil {
			require.ErrorIs(t, err, ErrCorrupt)
			return
		}
		// Working memory is reused, and none of what it held may show.
		first := make([]byte, int(count)*Type(typ).Size())
		if err := chunk.DecodeRange(first, page, int(count), 0); err != nil {
			require.ErrorIs(t, err, ErrCorrupt)
			return
		}
		fresh, second := &pageDecoder{bitReader: bitReader{src: page}}, make([]byte, len(first))
		require.NoError(t, fresh.decode(chunk, second, int(count), 0))
		require.True(t, bytes.Equal(first, second))
	})
}

var benchmarks = []struct{ shape, typ string }{
	{"skewed", "i16"}, {"skewed", "i64"}, {"rising", "i32"}, {"strided", "i64"}, {"periodic", "u32"}, {"cents", "f64"}, {"noise", "u64"},
}

func BenchmarkDecode(b *testing.B) {
	for _, bench := range benchmarks {
		b.Run(bench.shape+"-"+bench.typ, func(b *testing.B) {
			const n = 1 << 16
			typ := typeNames[bench.typ]
			values := sample(bench.shape, typ, n)
			c := encoded(b, typ, values)
			for b.Loop() {
				if _, err := c.decode(values[:0], typ); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/n, "ns/value")
		})
	}
}
