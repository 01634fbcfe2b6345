// Package texttest generates columns of strings, and checks searches, for the
// tests of the string codecs.
package texttest

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Column is rows of bytes.
type Column struct {
	Data    []byte
	Offsets []uint32
}

// Of returns a column of the given rows.
func Of(rows ...[]byte) Column {
	c := Column{Offsets: []uint32{0}}
	for _, row := range rows {
		c.Data = append(c.Data, row...)
		c.Offsets = append(c.Offsets, uint32(len(c.Data)))
	}
	return c
}

// Len returns the number of rows.
func (c Column) Len() int { return len(c.Offsets) - 1 }

// Row returns one row.
func (c Column) Row(i int) []byte { return c.Data[c.Offsets[i]:c.Offsets[i+1]] }

// Text returns all rows end to end.
func (c Column) Text() []byte { return c.Data[c.Offsets[0]:c.Offsets[c.Len()]] }

var words = strings.Fields(`the a of river stone special morning quietly between lantern orchard
	never seventeen walks under bridges and is counted twice by patient travellers who carry maps
	toward distant harbours while winter settles over every narrow street in town`)

// Prose returns rows of a few ASCII words.
func Prose(seed uint64, rows int) Column {
	r := rand.New(rand.NewPCG(seed, 0))
	c := Of()
	for range rows {
		for range 2 + r.IntN(6) {
			c.Data = append(append(c.Data, words[r.IntN(1+r.IntN(len(words)))]...), ' ')
		}
		c.Offsets = append(c.Offsets, uint32(len(c.Data)))
	}
	return c
}

// Random returns a column of any shape: few or many rows, empty or long, over
// alphabets with awkward bytes, and not always starting at offset 0.
func Random(r *rand.Rand) Column {
	alphabets := []string{"a", "ab", "\x00", "\x00\x01a", "\xff\xfe\x00", "abcdefgh ", "aé世\x7f", ""}
	alphabet := alphabets[r.IntN(len(alphabets))]
	pieces := make([][]byte, 1+r.IntN(60))
	for i := range pieces {
		for range 1 + r.IntN(20) {
			b := byte(r.Uint32())
			if alphabet != "" {
				b = alphabet[r.IntN(len(alphabet))]
			}
			pieces[i] = append(pieces[i], b)
		}
	}
	rows := make([][]byte, r.IntN(1<<r.IntN(12)))
	most := 2 << r.IntN(3)
	for i := range rows {
		count := r.IntN(most)
		if r.IntN(100) == 0 {
			count = 100
		}
		for range count {
			rows[i] = append(rows[i], pieces[r.IntN(len(pieces))]...)
		}
	}
	c := Of(rows...)
	c.Offsets = c.Offsets[r.IntN(min(3, len(c.Offsets))):]
	return c
}

// Needles returns things to look for in c: whole rows, their starts, stretches
// that may span rows, and near misses of each.
func Needles(r *rand.Rand, c Column) [][]byte {
	needles := [][]byte{nil, {0}, []byte("ab")}
	for range min(c.Len(), 3) {
		row, rest := c.Row(r.IntN(c.Len())), c.Data[r.IntN(len(c.Data)+1):]
		for _, needle := range [][]byte{row, row[:r.IntN(len(row)+1)], rest[:min(len(rest), r.IntN(60))]} {
			needles = append(needles, needle, append(bytes.Clone(needle), 'a'))
		}
	}
	return needles
}

// A Search is one of a codec's searches, over the codes of some column.
type Search[Code any] func(bitmap []byte, codes []Code, offsets []uint32, needle []byte) error

// CheckSearches compares a codec's searches with those of package bytes on c.
func CheckSearches[Code any](tb testing.TB, c Column, codes []Code, offsets []uint32, needle []byte, equal, prefix, contains Search[Code]) {
	tb.Helper()
	for _, s := range []struct {
		name   string
		search Search[Code]
		model  func(row, needle []byte) bool
	}{{"equal", equal, bytes.Equal}, {"prefix", prefix, bytes.HasPrefix}, {"contains", contains, bytes.Contains}} {
		want := make([]byte, (c.Len()+7)/8)
		for i := range c.Len() {
			if s.model(c.Row(i), needle) {
				want[i/8] |= 1 << (i % 8)
			}
		}
		got := bytes.Repeat([]byte{0xff}, len(want))
		require.NoError(tb, s.search(got, codes, offsets, needle))
		require.Equal(tb, want, got, "%s %q", s.name, needle)
	}
}

// IsASCII reports whether no byte has its high bit set.
func IsASCII(b []byte) bool { return !bytes.ContainsFunc(b, func(r rune) bool { return r >= 0x80 }) }
