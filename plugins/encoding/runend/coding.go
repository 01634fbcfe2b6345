package runend

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/kernel"
)

// Coding implements [array.Coder].
func (a *runEnd) Coding(x *array.Exec, rows array.Rows) (array.Coding, error) {
	r, err := a.locate(x, rows)
	if err != nil {
		return array.Coding{}, err
	}
	defer r.free(x)
	const width = 4
	numbers, err := x.Alloc(len(r.ends), width)
	if err != nil {
		return array.Coding{}, err
	}
	kernel.Ramp(numbers, width, 0, 1)
	codes, err := r.expand(x, numbers, width)
	return array.Coding{Codes: array.FromSlice(kernel.Cast[uint32](codes)), Values: array.Select(a.values, r.which)}, err
}
