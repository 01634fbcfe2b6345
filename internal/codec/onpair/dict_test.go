package onpair

import (
	"bytes"
	"math/bits"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/kernel/tier"
	"github.com/vortex/vortex/internal/test/guard"
	"github.com/vortex/vortex/internal/test/texttest"
)

// parse is a plain encoder. At each step, pick chooses among the n matching
// tokens, from the longest down.
func parse(d *Dict, c texttest.Column, pick func(n int) int) (codes []uint16, offsets []uint32) {
	known := map[string]uint16{}
	for code := range d.Len() {
		known[string(d.token(code))] = uint16(code)
	}
	offsets = []uint32{0}
	for i := range c.Len() {
		for row := c.Row(i); len(row) > 0; {
			ways := make([]uint16, 0, MaxTokenLen)
			for n := min(len(row), MaxTokenLen); n > 0; n-- {
				if code, ok := known[string(row[:n])]; ok {
					ways = append(ways, code)
				}
			}
			code := ways[pick(len(ways))]
			codes, row = append(codes, code), row[len(d.token(int(code))):]
		}
		offsets = append(offsets, uint32(len(codes)))
	}
	return codes, offsets
}

func requireReferenceRules(t *testing.T, d *Dict) {
	t.Helper()
	d = reread(t, d)
	singles := 0
	for code := range d.Len() {
		require.True(t, code == 0 || bytes.Compare(d.token(code-1), d.token(code)) < 0, "order at %d", code)
		if len(d.token(code)) == 1 {
			singles++
		}
	}
	require.Equal(t, 256, singles)
}

func guarded[T uint16 | uint32](t *testing.T, s []T) []T {
	t.Helper()
	if len(s) == 0 {
		return nil
	}
	b := guard.Bytes(t, len(s)*int(unsafe.Sizeof(s[0])))
	return append(unsafe.Slice((*T)(unsafe.Pointer(&b[0])), len(s))[:0], s...)
}

func reread(t *testing.T, d *Dict) *Dict {
	t.Helper()
	d, err := NewDict(guard.Copy(t, d.Bytes()), guarded(t, d.Offsets()))
	require.NoError(t, err)
	return d
}

func tiny(t *testing.T) *Dict {
	t.Helper()
	d, err := NewDict([]byte("cabé--------------"), []uint32{0, 1, 3, 5})
	require.NoError(t, err)
	return reread(t, d)
}

func TestASCIIDependsOnTheCodesUsed(t *testing.T) {
	for range tier.Each {
		for at := range 40 {
			codes, dst := slices.Repeat([]uint16{1, 0}, 20), make([]byte, 300)
			n, ascii, err := tiny(t).Decode(dst, codes)
			require.NoError(t, err)
			require.Equal(t, bytes.Repeat([]byte("abc"), 20), dst[:n])
			require.True(t, ascii)

			codes[at] = 2
			_, ascii, err = tiny(t).Decode(dst, codes)
			require.NoError(t, err)
			require.False(t, ascii)
		}
	}
}

func TestNewDictRefuses(t *testing.T) {
	for message, offsets := range map[string][]uint32{
		"0 tokens": {0}, "65537 tokens": make([]uint32, MaxTokens+2), "start at 0": {1, 2},
		"has 0 bytes": {0, 0}, "has 17 bytes": {0, 17}, "has -1 bytes": {0, 2, 1}, "needs 21": {0, 5, 6},
	} {
		_, err := NewDict(make([]byte, 20), offsets)
		require.ErrorContains(t, err, message)
	}
}

func TestWidthSuitsTheChunk(t *testing.T) {
	c := texttest.Prose(1, 30000)
	width := func(opts Options) int {
		e := Train(c.Data, c.Offsets, opts)
		codes, _ := e.Encode(nil, nil, c.Data, c.Offsets)
		width := bits.Len16(slices.Max(codes))
		size := len(e.Dict().Bytes()) + 2*e.Dict().Len() + len(codes)*width/8
		require.Less(t, size, len(c.Data)/2)
		require.InEpsilon(t, size, e.Estimate(c.Data, c.Offsets), 0.05)
		return width
	}
	require.LessOrEqual(t, width(Options{MaxBits: 9, ChunkBytes: 1 << 28}), 9)
	require.Less(t, width(Options{MaxBits: 16, ChunkBytes: 1 << 14}), width(Options{MaxBits: 16, ChunkBytes: 1 << 28}))
}

func TestLargestDictionary(t *testing.T) {
	var tokens []token
	var c texttest.Column
	for a := range 256 {
		tokens = append(tokens, singleByte(a))
		for b := range 255 {
			tokens = append(tokens, singleByte(a).concat(singleByte(b+1)))
			c.Data = append(c.Data, byte(a), byte(b+1))
		}
	}
	c.Offsets = []uint32{0, uint32(len(c.Data))}
	e := &Encoder{dict: reread(t, dictOf(tokens))}
	e.matcher.build(tokens, new(buildScratch))
	for range tier.Each {
		codes, _ := e.Encode(nil, nil, c.Data, c.Offsets)
		require.EqualValues(t, MaxTokens-1, codes[len(codes)-1])
		dst := make([]byte, len(c.Data))
		_, _, err := e.Dict().Decode(dst, codes)
		require.NoError(t, err)
		require.True(t, bytes.Equal(c.Data, dst))
	}
}

// FuzzDict holds every reader of an arbitrary dictionary and codes to one answer.
func FuzzDict(f *testing.F) {
	f.Add([]byte("cabé--------------"), []byte{1, 2, 2}, bytes.Repeat([]byte{0, 1, 2}, 9), []byte("ca"))
	f.Fuzz(func(t *testing.T, tokens, lengths, narrowCodes, needle []byte) {
		bounds := []uint32{0}
		for i, n := range lengths {
			bounds = append(bounds, bounds[i]+uint32(int8(n)))
		}
		d, err := NewDict(tokens, bounds)
		if err != nil {
			return
		}
		var codes []uint16
		for _, code := range narrowCodes {
			codes = append(codes, uint16(int8(code)))
		}
		size, invalid := d.DecodedLen(codes)
		offsets := []uint32{0, uint32(len(codes))}
		for range tier.Each {
			dst := make([]byte, MaxTokenLen*len(codes))
			n, ascii, err := d.Decode(dst, codes)
			require.Equal(t, invalid, err)
			if err != nil {
				_ = d.Contains([]byte{0}, codes, offsets, needle) // must not panic
				continue
			}
			require.EqualValues(t, size, n)
			require.True(t, !ascii || texttest.IsASCII(dst[:n]))
			texttest.CheckSearches(t, texttest.Of(dst[:n]), codes, offsets, needle, d.Equal, d.HasPrefix, d.Contains)
		}
	})
}
