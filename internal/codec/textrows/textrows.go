// Package textrows holds what the FSST and OnPair codecs both need of a column
// of strings: samples to train on, and a substring matcher that steps a whole
// token at a time.
//
// A column is data and offsets: row i is data[offsets[i]:offsets[i+1]]. The
// first offset need not be zero, and no offsets at all mean no rows.
package textrows

import (
	"errors"
	"iter"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/vortex/vortex/internal/kernel"
)

// ErrOffsets reports row offsets that decrease or pass the end of their data.
var ErrOffsets = errors.New("row offsets decrease or pass the end of the data")

// Check returns ErrOffsets unless offsets delimit rows within n elements.
func Check(offsets []uint32, n int) error {
	if len(offsets) > 0 && (!kernel.Sorted(offsets) || uint64(offsets[len(offsets)-1]) > uint64(n)) {
		return ErrOffsets
	}
	return nil
}

// Count returns the number of rows.
func Count(offsets []uint32) int { return max(len(offsets)-1, 0) }

// Size returns the total length of the rows.
func Size(offsets []uint32) int {
	if len(offsets) == 0 {
		return 0
	}
	return int(offsets[len(offsets)-1] - offsets[0])
}

// A Sample is a column of rows drawn from another. Its memory is reused.
type Sample struct {
	Data    []byte
	Offsets []uint32
}

// pieceBytes is the most that a sample takes from one place.
const pieceBytes = 256

// Draw replaces s with about size bytes, and at most twice that and a piece, from
// all over a column, or with all of it if it is no larger. Long rows are cut, and
// empty ones left out. Equal seeds give equal samples.
//
// Neighbouring rows are often alike, and drawn together they would pass off a
// local habit as a frequent one. So rows are drawn one by one.
func (s *Sample) Draw(data []byte, offsets []uint32, size int, seed uint64) {
	total := Size(offsets)
	s.Data, s.Offsets = slices.Grow(s.Data[:0], min(size, total)), append(s.Offsets[:0], 0)
	if total <= size {
		for row := range Count(offsets) {
			s.add(data[offsets[row]:offsets[row+1]])
		}
		return
	}
	random := rand.NewPCG(seed, uint64(total))
	rows := Count(offsets)
	for row := range spread(rows, int(int64(rows)*int64(size)/int64(total)), random) {
		if text := data[offsets[row]:offsets[row+1]]; len(text) <= pieceBytes && len(s.Data) < size+size/4 {
			s.add(text)
		}
	}
	if len(s.Data) >= size-size/4 {
		return
	}
	// Much of the text is in long rows, which are drawn by position.
	first := offsets[0]
	for at := range spread(total, (size-len(s.Data))/pieceBytes+1, random) {
		from := first + uint32(at)
		offsets = offsets[Find(offsets, from):]
		s.add(data[from : from+min(offsets[1]-from, pieceBytes)])
	}
}

func (s *Sample) add(row []byte) {
	if len(row) > 0 {
		s.Data = append(s.Data, row...)
		s.Offsets = append(s.Offsets, uint32(len(s.Data)))
	}
}

// spread yields a random number from each of so many equal parts of [0, n).
func spread(n, parts int, random *rand.PCG) iter.Seq[int] {
	return func(yield func(int) bool) {
		if parts == 0 {
			return
		}
		stride := uint64(n) << 32 / uint64(parts) // with 32 bits of fraction
		for i := range uint64(parts) {
			jitter, _ := bits.Mul64(random.Uint64(), stride)
			if !yield(int((i*stride + jitter) >> 32)) {
				return
			}
		}
	}
}

// Find returns the row that holds position at, which must be in one. It is
// quickest for the first rows.
func Find(offsets []uint32, at uint32) (row int) {
	const window = 64
	for row+window < len(offsets) && offsets[row+window] <= at {
		row += window
	}
	if row+window > len(offsets) {
		for row+1 < len(offsets) && offsets[row+1] <= at {
			row++
		}
		return row
	}
	// Counting, as branches here would be mispredicted and a binary search would wait on each load.
	past := func(offset uint32) int { return int(uint64(int64(at)-int64(offset)) >> 63) }
	w := (*[window]uint32)(offsets[row:])
	eighth := 7 - past(w[8]) - past(w[16]) - past(w[24]) - past(w[32]) - past(w[40]) - past(w[48]) - past(w[56])
	e := (*[8]uint32)(w[eighth&7*8:])
	return row + eighth*8 + 7 - past(e[1]) - past(e[2]) - past(e[3]) - past(e[4]) - past(e[5]) - past(e[6]) - past(e[7])
}

// EstimateSeed draws a sample other than those of training, which count from 0.
const EstimateSeed = 1 << 32
