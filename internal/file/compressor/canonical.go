package compressor

import (
	"math"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
)

func isNested(a array.Array) bool {
	_, ok := a.(array.Parent)
	return ok
}

// isValueOf reports whether child holds values of the canonical array a, as opposed to its offsets or validity.
func isValueOf(a, child array.Array) bool {
	switch a := a.(type) {
	case *array.List:
		return child.DType().Equal(a.DType().Elem())
	case *array.Wrapper:
		return true
	case array.Parent:
		for _, c := range a.Children() {
			if c.Array == child {
				return true
			}
		}
	}
	return false
}

func allNull(a array.Array) bool {
	v, ok := a.(interface{ Validity() array.Validity })
	return ok && v.Validity().NullCount() == a.Len()
}

const unmeasured = math.MaxInt / 2

// plainSize returns about what a canonical array takes as it is. That of a nested one
// depends on its children, so it counts as the worst until it is measured.
func plainSize(a array.Array) int {
	const overhead = 3 * wire.NodeOverhead / 2
	switch a := a.(type) {
	case *array.Bool:
		return overhead + len(a.Bits().Bytes())
	case array.Fixed:
		return overhead + len(a.Data())
	case *array.Bytes:
		size := overhead + len(a.Views())
		for _, view := range kernel.Cast[[4]uint32](a.Views()) {
			if view[0] > 12 {
				size += int(view[0])
			}
		}
		return size
	case *array.Null:
		return 0
	}
	return unmeasured
}

// fillNulls gives each null of a fixed-width array the value before it, or the first
// valid one. That widens no range, breaks no run, and makes the output reproducible.
func fillNulls(x *array.Exec, a array.Array) (array.Array, error) {
	f, ok := a.(array.Fixed)
	if !ok || f.Validity().AllValid() {
		return a, nil
	}
	width, valid := a.DType().Width(), f.Validity().Bits()
	data, err := x.Alloc(a.Len(), width)
	if err != nil {
		return nil, err
	}
	first := valid.Next(0, true)
	if first == a.Len() {
		clear(data)
		return array.NewFixed(a.DType(), data, f.Validity())
	}
	copy(data, f.Data())
	kernel.Fill(data[:first*width], data[first*width:][:width])
	kernel.FillForward(data, width, valid.Bytes())
	return array.NewFixed(a.DType(), data, f.Validity())
}
