// Package spans selects the elements that some lists or texts are made of.
package spans

import (
	"iter"

	"github.com/vortex/vortex/format/array"
)

// listedBelow is the density, as one in so many, below which [array.Where] would make a list of a mask.
const listedBelow = 32

// Rows returns the positions in increasing spans, each a start and an end. They lie from first up to last, and hold total.
func Rows(x *array.Exec, first, last, total int, spans iter.Seq2[int, int]) (array.Rows, error) {
	if total == last-first {
		return array.Range(first, last), nil
	}
	if total >= (last-first)/listedBelow {
		mask, err := array.NewBitmap(x, last-first)
		if err != nil {
			return array.Rows{}, err
		}
		for start, end := range spans {
			mask.Fill(start-first, end-first, true)
		}
		return array.Where(first, mask), nil
	}
	if err := x.Reserve(total, 8); err != nil {
		return array.Rows{}, err
	}
	list := make([]int, 0, total)
	for start, end := range spans {
		for i := start; i < end; i++ {
			list = append(list, i)
		}
	}
	return array.Positions(list)
}
