package arrowconv

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
)

func importBytes(x *array.Exec, s span, t arrow.DataType, dt dtype.DType, v array.Validity) (array.Array, error) {
	switch t.(type) {
	case *arrow.StringViewType, *arrow.BinaryViewType:
		views, err := s.values(1, array.ViewLen, 0)
		if err != nil {
			return nil, err
		}
		var buffers [][]byte
		for i := 2; i < len(s.data.Buffers()); i++ {
			buffers = append(buffers, s.buffer(i))
		}
		return array.NewBytesFromViews(x, dt, views, buffers, v)
	case *arrow.FixedSizeBinaryType:
		return importFixedBytes(x, s, widthOf(t), dt, v)
	case arrow.BinaryDataType:
		data := s.buffer(2)
		offsets, base, err := s.offsets(x, offsetWidth(t), len(data))
		if err != nil {
			return nil, err
		}
		return array.NewBytes(x, dt, data[base:][:offsets[s.n]], offsets, v)
	default:
		return nil, mismatch(t, dt)
	}
}

func importFixedBytes(x *array.Exec, s span, width int, dt dtype.DType, v array.Validity) (array.Array, error) {
	data, err := s.values(1, width, 0)
	if err != nil {
		return nil, err
	}
	if len(data) > math.MaxInt32 {
		return nil, format.Limitf("one array holds at most 2 GiB of %s", dt)
	}
	offsets, err := array.Make[uint32](x, s.n+1)
	if err != nil {
		return nil, err
	}
	kernel.Ramp(kernel.Bytes(offsets), 4, 0, uint64(width))
	return array.NewBytes(x, dt, data, offsets, v)
}

func offsetWidth(t arrow.DataType) int {
	if id := t.ID(); id == arrow.LARGE_STRING || id == arrow.LARGE_BINARY || id == arrow.LARGE_LIST || id == arrow.LARGE_LIST_VIEW {
		return 8
	}
	return 4
}

// offsets returns the span's n+1 offsets less the first, which is base. They are
// in order, and with base they lie within limit.
func (s span) offsets(x *array.Exec, width, limit int) (offsets []uint32, base int, err error) {
	stored, err := s.values(1, width, 1)
	if err != nil {
		return nil, 0, err
	}
	if width == 8 {
		return rebase(x, kernel.Cast[int64](stored), limit)
	}
	return rebase(x, kernel.Cast[int32](stored), limit)
}

func rebase[T int32 | int64](x *array.Exec, stored []T, limit int) (offsets []uint32, base int, err error) {
	first, last := stored[0], stored[len(stored)-1]
	switch {
	case first < 0 || int64(last) > int64(limit) || !kernel.Sorted(stored):
		return nil, 0, format.Invalidf("the Arrow offsets decrease, or pass the end at %d", limit)
	case last-first > math.MaxInt32:
		return nil, 0, format.Limitf("one array holds at most %d bytes or list elements", math.MaxInt32)
	case first == 0 && dtype.PTypeOf[T]() == dtype.I32:
		return kernel.Cast[uint32](kernel.Bytes(stored)), 0, nil
	}
	offsets, err = array.Make[uint32](x, len(stored))
	for i := range offsets {
		offsets[i] = uint32(stored[i] - first)
	}
	return offsets, int(first), err
}
