package toolkit_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/kernel/tier"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/plugins/toolkit"
)

func TestTextsThatDifferInOneByteGetTheirOwnCodes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range tier.Each {
		var d toolkit.TextDictionary
		want := map[string]uint32{}
		for range 30 {
			var data []byte
			offsets, valid := []uint32{0}, make([]bool, r.IntN(900))
			for i := range valid {
				value := make([]byte, r.IntN(70))
				if len(value) > 0 {
					value[r.IntN(len(value))] = byte(r.IntN(2))
				}
				data = append(data, value...)
				offsets, valid[i] = append(offsets, uint32(len(data))), r.IntN(10) > 0
			}
			a := Must(array.NewBytes(Exec(t), dtype.Binary().AsNullable(), data, offsets, array.ValidWhere(array.PackBools(valid))))
			codes := make([]uint32, a.Len())
			require.True(t, d.EncodeWide(codes, a, math.MaxInt32, math.MaxInt32))
			for i, code := range codes {
				value := "null"
				if valid[i] {
					value = string(a.At(i))
				}
				if _, known := want[value]; !known {
					want[value] = uint32(len(want))
				}
				require.Equal(t, want[value], code)
			}
		}
	}
}

func TestWordsGetCodesInOrderOfAppearance(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		width, base, step := 1<<r.IntN(4), r.Uint64()>>r.IntN(64)-50, uint64(1)<<r.IntN(1+r.IntN(40))
		words := make([]uint64, 1+r.IntN(300))
		for i := range words {
			words[i] = (base + step*r.Uint64N(100)) & (1<<(8*width) - 1)
		}
		var want []uint64
		wantCodes := make([]uint16, len(words))
		for i, word := range words {
			if !slices.Contains(want, word) {
				want = append(want, word)
			}
			wantCodes[i] = uint16(slices.Index(want, word))
		}
		data, codes := make([]byte, width*len(words)), make([]uint16, len(words))
		kernel.Narrow(data, width, kernel.Bytes(words), 8)
		require.Nil(t, toolkit.WordDictionary(codes, data, width, len(want)-1))
		require.Equal(t, want, toolkit.WordDictionary(codes, data, width, len(want)))
		require.Equal(t, wantCodes, codes)
	}
}
