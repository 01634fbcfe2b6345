package onpair

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/codec/textrows"
	"github.com/vortex/vortex/internal/kernel/tier"
	"github.com/vortex/vortex/internal/test/guard"
	"github.com/vortex/vortex/internal/test/texttest"
)

func TestEncodeIsGreedy(t *testing.T) {
	for range tier.Each {
		r := rand.New(rand.NewPCG(1, 1))
		for range 60 {
			c := texttest.Random(r)
			e := Train(c.Data, c.Offsets, Options{MaxBits: 9 + r.IntN(8), ChunkBytes: r.IntN(2) << 24, SampleBytes: 16 << 10})
			requireReferenceRules(t, e.Dict())
			// Text unlike the training text must do as well.
			for _, c := range []texttest.Column{c, texttest.Random(r)} {
				codes, offsets := e.Encode(nil, nil, guard.Copy(t, c.Data), c.Offsets)
				wantCodes, wantOffsets := parse(e.Dict(), c, func(int) int { return 0 })
				require.True(t, slices.Equal(wantCodes, codes), "codes at %v", tier.Current)
				require.Equal(t, wantOffsets, offsets)
			}
		}
	}
}

func TestEncodeRowLongerThanABlock(t *testing.T) {
	c := texttest.Of([]byte("before"), texttest.Prose(1, blockBytes/20).Data, nil, []byte("after"))
	require.Greater(t, len(c.Row(1)), blockBytes)
	e := Train(c.Data, c.Offsets, Options{})
	codes, offsets := e.Encode(nil, nil, c.Data, c.Offsets)
	wantCodes, wantOffsets := parse(e.Dict(), c, func(int) int { return 0 })
	require.True(t, slices.Equal(wantCodes, codes))
	require.Equal(t, wantOffsets, offsets)
	require.Less(t, len(codes), len(c.Data)/2)
}

func TestNoRows(t *testing.T) {
	e := Train(nil, nil, Options{})
	requireReferenceRules(t, e.Dict())
	codes, offsets := e.Encode(nil, nil, nil, nil)
	require.Empty(t, codes)
	require.Equal(t, []uint32{0}, offsets)
	require.NoError(t, e.Dict().Contains(nil, nil, nil, []byte("a")))
}

func TestEqualInputGivesEqualOutputInParallel(t *testing.T) {
	c := texttest.Prose(1, 3000)
	shared := Train(c.Data, c.Offsets, Options{})
	want, _ := shared.Encode(nil, nil, c.Data, c.Offsets)
	var group sync.WaitGroup
	for seed := range uint64(4) {
		group.Go(func() {
			other := texttest.Random(rand.New(rand.NewPCG(seed, 0)))
			Train(other.Data, other.Offsets, Options{}) // leaves its traces in the pools
			assert.Equal(t, shared.Dict(), Train(c.Data, c.Offsets, Options{}).Dict())
			got, _ := shared.Encode(nil, nil, c.Data, c.Offsets)
			assert.Equal(t, want, got)
		})
	}
	group.Wait()
}

func TestDecodeAndSearchAnyParse(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 80 {
		c := texttest.Random(r)
		d := reread(t, Train(c.Data, c.Offsets, Options{MaxBits: 9 + r.IntN(8), ChunkBytes: r.IntN(2) << 24, SampleBytes: 16 << 10}).Dict())
		codes, offsets := parse(d, c, func(n int) int { return r.IntN(1 + r.IntN(n)) })
		text := c.Text()
		size, err := d.DecodedLen(codes)
		require.NoError(t, err)
		require.EqualValues(t, len(text), size)
		d.Expect(r.IntN(2) << 20)
		for range tier.Each {
			for _, spare := range []int{0, r.IntN(200)} {
				dst := guard.Bytes(t, len(text)+spare)
				n, ascii, err := d.Decode(dst, guarded(t, codes))
				require.NoError(t, err)
				require.True(t, bytes.Equal(text, dst[:n]), "text at %v", tier.Current)
				require.True(t, !ascii || texttest.IsASCII(text))
			}
			if len(text) > 0 {
				_, _, err := d.Decode(guard.Bytes(t, r.IntN(len(text))), codes)
				require.ErrorIs(t, err, ErrShortBuffer)
			}
			for _, needle := range texttest.Needles(r, c) {
				texttest.CheckSearches(t, c, guarded(t, codes), offsets, needle, d.Equal, d.HasPrefix, d.Contains)
			}
		}
	}
}

func TestSievedSearchesFindTheSameRows(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	var rows [][]byte
	for range 3000 {
		rows = append(rows, fmt.Appendf(nil, "user=%d from %x took %dms é%x", r.IntN(5000), r.Uint32(), r.IntN(3000), r.Uint64N(1<<r.IntN(64))))
	}
	c := texttest.Of(rows...)
	d := Train(c.Data, c.Offsets, Options{}).Dict()
	sieved := 0
	for _, choose := range []func(int) int{func(n int) int { return n - 1 }, func(int) int { return 0 }, r.IntN} {
		codes, offsets := parse(d, c, choose)
		for range 60 {
			// Some of these span rows.
			start := r.IntN(len(c.Data) - 60)
			needle := c.Data[start:][:1+r.IntN(1+r.IntN(60))]
			for range tier.Each {
				f := d.NewFinder(needle)
				contains := func(bitmap []byte, codes []uint16, offsets []uint32, _ []byte) error {
					return f.Contains(bitmap, codes, offsets)
				}
				texttest.CheckSearches(t, c, codes, offsets, needle, d.Equal, d.HasPrefix, contains)
				if f.sieve != nil {
					sieved++
				}
			}
		}
	}
	if tier.Current != tier.Plain {
		require.Greater(t, sieved, 50)
	}
}

func TestInvalidCodesAndOffsets(t *testing.T) {
	d := tiny(t)
	for range tier.Each {
		for at := range 50 {
			d := tiny(t)
			d.Expect(at % 2 << 20)
			codes := make([]uint16, 50)
			codes[at] = uint16(d.Len())
			_, _, err := d.Decode(make([]byte, 1000), codes)
			require.ErrorContains(t, err, "outside")
			_, err = d.DecodedLen(codes)
			require.ErrorContains(t, err, "outside")
		}
	}
	for _, search := range []texttest.Search[uint16]{d.Equal, d.HasPrefix, d.Contains} {
		bitmap := []byte{0}
		require.ErrorContains(t, search(bitmap, []uint16{9}, []uint32{0, 1}, []byte("a")), "outside")
		require.ErrorIs(t, search(bitmap, []uint16{0}, []uint32{0, 2}, []byte("a")), textrows.ErrOffsets)
		require.ErrorIs(t, search(bitmap, []uint16{0}, []uint32{1, 0}, []byte("a")), textrows.ErrOffsets)
	}
}
