package compute

import (
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/values/spans"
)

// Flatten lays the lists of a end to end: row i is the elements from offsets[i] up
// to offsets[i+1], offsets[0] is 0, and a null row is empty. If they already lie in that order,
// the elements are not decoded.
func Flatten(x *array.Exec, a *array.List) (elements array.Array, offsets []uint32, err error) {
	if offsets, err = array.Make[uint32](x, a.Len()+1); err != nil {
		return nil, nil, err
	}
	from, valid := a.Offsets(), a.Validity()
	if rows, ok := a.Contiguous(); ok && valid.AllValid() && rows.Len() <= math.MaxInt32 {
		kernel.PrefixSum(offsets, kernel.Bytes(a.Sizes()), 4)
		return array.Select(a.Elements(), rows), offsets, nil
	}
	var total, start, end uint64
	increasing := true
	offsets[0] = 0
	for i, size := range a.Sizes() {
		if size > 0 && valid.IsValid(i) {
			if total == 0 {
				start = uint64(from[i])
			}
			increasing = increasing && uint64(from[i]) >= end
			total, end = total+uint64(size), uint64(from[i])+uint64(size)
		}
		offsets[i+1] = uint32(total)
	}
	if total > math.MaxInt32 {
		return nil, nil, format.Limitf("one array holds at most %d list elements", math.MaxInt32)
	}
	if increasing {
		rows, err := spans.Rows(x, int(start), int(end), int(total), func(yield func(int, int) bool) {
			for i, offset := range from {
				if size := offsets[i+1] - offsets[i]; size > 0 && !yield(int(offset), int(offset)+int(size)) {
					return
				}
			}
		})
		if err != nil {
			return nil, nil, err
		}
		return array.Select(a.Elements(), rows), offsets, nil
	}
	positions, err := array.Make[uint32](x, int(total))
	if err != nil {
		return nil, nil, err
	}
	for i, offset := range from {
		list := positions[offsets[i]:offsets[i+1]]
		for j := range list {
			list[j] = offset + uint32(j)
		}
	}
	elements, err = take(x, a.Elements(), picks{kernel.Bytes(positions), 4}, a.Elements().DType().Nullable(), array.Validity{})
	return elements, offsets, err
}
