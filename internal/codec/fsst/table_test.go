package fsst

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/kernel/tier"
	"github.com/vortex/vortex/internal/test/texttest"
)

// parse is a plain encoder. At each step, pick chooses among the n ways to go
// on: the matching symbols from the longest down, and last an escape.
func parse(t *Table, c texttest.Column, pick func(n int) int) (codes []byte, offsets []uint32) {
	symbols, lengths := t.Stored()
	known := map[string]byte{}
	for code, n := range lengths {
		known[string(symbols[8*code:][:n])] = byte(code)
	}
	offsets = []uint32{0}
	for i := range c.Len() {
		for row := c.Row(i); len(row) > 0; {
			ways := make([]int, 0, MaxSymbolLen)
			for n := min(len(row), MaxSymbolLen); n > 0; n-- {
				if _, ok := known[string(row[:n])]; ok {
					ways = append(ways, n)
				}
			}
			if way := pick(len(ways) + 1); way < len(ways) {
				codes, row = append(codes, known[string(row[:ways[way]])]), row[ways[way]:]
			} else {
				codes, row = append(codes, escape, row[0]), row[1:]
			}
		}
		offsets = append(offsets, uint32(len(codes)))
	}
	return codes, offsets
}

func requireReferenceRules(t *testing.T, table *Table) {
	t.Helper()
	symbols, lengths := table.Stored()
	require.NotEmpty(t, lengths)
	require.IsNonDecreasing(t, bytes.ReplaceAll(lengths, []byte{1}, []byte{9}))
	slots, seen := map[uint64]bool{}, map[string]bool{}
	for code, n := range lengths {
		stored := symbols[8*code:][:8]
		require.Empty(t, bytes.Trim(stored[n:], "\x00"))
		require.False(t, seen[string(stored)] || n > 1 && stored[n-1] == 0, "%q", stored)
		seen[string(stored)] = true
		if n > 2 {
			slot := hashSlot(table.words[code])
			require.False(t, slots[slot], "%q", stored)
			slots[slot] = true
		}
	}
}

func reread(t *testing.T, table *Table) *Table {
	t.Helper()
	table, err := NewTable(table.Stored())
	require.NoError(t, err)
	return table
}

func tiny(t *testing.T) *Table {
	t.Helper()
	table, err := NewTable([]byte("ab\xff\xffjunkc-------"), []byte{2, 1})
	require.NoError(t, err)
	return table
}

func TestDecodeKnownBytes(t *testing.T) {
	dst := make([]byte, 20)
	n, ascii, err := tiny(t).Decode(dst, []byte{0, 255, '!', 1, 0})
	require.NoError(t, err)
	require.Equal(t, "ab!cab", string(dst[:n]))
	require.True(t, ascii, "padding is not text")
}

func TestEscapeWithoutLiteral(t *testing.T) {
	for range tier.Each {
		for n := range 50 {
			_, _, err := tiny(t).Decode(make([]byte, 1000), append(make([]byte, n), escape))
			require.ErrorIs(t, err, errLastEscape)
		}
	}
}

func TestNewTableRefuses(t *testing.T) {
	for message, lengths := range map[string][]byte{
		"256 symbols": bytes.Repeat([]byte{1}, 256), "8 bytes for 2": {1, 1}, "has 0 bytes": {0}, "has 9 bytes": {9},
	} {
		_, err := NewTable(make([]byte, 8), lengths)
		require.ErrorContains(t, err, message)
	}
}

func TestSizeAndEstimate(t *testing.T) {
	c := texttest.Prose(1, 20000)
	e := Train(c.Data, c.Offsets)
	codes, _ := e.Encode(nil, nil, c.Data, c.Offsets)
	require.Less(t, len(codes), len(c.Data)/3)
	require.InEpsilon(t, len(codes)+9*e.Table().Len(), e.Estimate(c.Data, c.Offsets), 0.05)
}

// FuzzTable holds every reader of an arbitrary table and codes to one answer.
func FuzzTable(f *testing.F) {
	f.Add([]byte("ab------c-------"), []byte{2, 1}, bytes.Repeat([]byte{0, 1, 255, 255, 255, 7, 0}, 9), []byte("ca"))
	f.Fuzz(func(t *testing.T, symbols, lengths, codes, needle []byte) {
		table, err := NewTable(symbols[:min(len(symbols), 8*len(lengths))], lengths)
		if err != nil {
			return
		}
		size, invalid := table.DecodedLen(codes)
		offsets := []uint32{0, uint32(len(codes))}
		for range tier.Each {
			dst := make([]byte, 8*len(codes))
			n, ascii, err := table.Decode(dst, codes)
			require.Equal(t, invalid == nil, err == nil)
			if err != nil {
				_ = table.Contains([]byte{0}, codes, offsets, needle) // must not panic
				continue
			}
			require.EqualValues(t, size, n)
			require.Equal(t, texttest.IsASCII(dst[:n]), ascii)
			texttest.CheckSearches(t, texttest.Of(dst[:n]), codes, offsets, needle, table.Equal, table.HasPrefix, table.Contains)
		}
	})
}
