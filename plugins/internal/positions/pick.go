package positions

import (
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/kernel"
)

// Ones returns the position of each set bit.
func Ones(x *array.Exec, set array.Bitmap) ([]uint32, error) {
	if uint64(set.Len()) > math.MaxUint32 {
		return nil, format.Limitf("%d rows are too many to encode at once", set.Len())
	}
	positions, err := array.Make[uint32](x, set.Count())
	if err != nil {
		return nil, err
	}
	i := 0
	for row := range set.Ones() {
		positions[i] = uint32(row)
		i++
	}
	return positions, nil
}

// Pick returns the values of a at positions, less base, as an array of its dtype with no nulls.
func Pick(x *array.Exec, a array.Fixed, positions []uint32, base uint64) (array.Fixed, error) {
	width := a.DType().Width()
	values, err := x.Alloc(len(positions), width)
	if err != nil {
		return nil, err
	}
	kernel.Gather(values, a.Data(), width, kernel.Bytes(positions), 4)
	if base != 0 {
		kernel.Add(values, values, width, -base)
	}
	return array.NewFixed(a.DType(), values, array.Validity{})
}
