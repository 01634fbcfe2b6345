package arrowconv

import (
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
)

func importStruct(x *array.Exec, s span, t arrow.DataType, dt dtype.DType, v array.Validity) (array.Array, error) {
	if parts, ok := intervalParts[t.ID()]; ok && parts.SameValues(dt) {
		return importInterval(x, s, widthOf(t), dt, v)
	}
	if t.ID() != arrow.STRUCT || len(s.data.Children()) != len(dt.Fields()) {
		return nil, mismatch(t, dt)
	}
	fields := make([]array.Array, len(dt.Fields()))
	for i, f := range dt.Fields() {
		var err error
		if fields[i], err = importSpan(x, s.child(i, s.first(), s.n, v), f.DType); err != nil {
			return nil, fmt.Errorf("field %q: %w", f.Name, err)
		}
	}
	return array.NewStruct(dt, s.n, fields, v)
}

func importInterval(x *array.Exec, s span, stride int, dt dtype.DType, v array.Validity) (array.Array, error) {
	whole, err := s.values(1, stride, 0)
	if err != nil {
		return nil, err
	}
	fields, at := make([]array.Array, len(dt.Fields())), 0
	for i, f := range dt.Fields() {
		width := f.DType.Width()
		part, err := x.Alloc(s.n, width)
		if err != nil {
			return nil, err
		}
		for row := range s.n {
			copy(part[row*width:][:width], whole[row*stride+at:])
		}
		if fields[i], err = array.NewFixed(f.DType, part, array.Validity{}); err != nil {
			return nil, err
		}
		at += width
	}
	return array.NewStruct(dt, s.n, fields, v)
}

func importFixedList(x *array.Exec, s span, t arrow.DataType, dt dtype.DType, v array.Validity) (array.Array, error) {
	size := dt.ListSize()
	if t.ID() == arrow.FIXED_SIZE_BINARY && widthOf(t) == size {
		data, err := s.values(1, size, 0)
		if err != nil {
			return nil, err
		}
		return array.NewFixedSizeList(dt, s.n, array.FromSlice(data), v)
	}
	if t.ID() == arrow.LIST { // as Parquet holds them
		lists, err := importList(x, s, t, dtype.List(dt.Elem()).WithNullable(dt.Nullable()), v)
		if err != nil {
			return nil, err
		}
		return compute.Cast(x, lists, dt)
	}
	if list, ok := t.(*arrow.FixedSizeListType); !ok || int(list.Len()) != size || s.first()+s.n > math.MaxInt/max(size, 1) {
		return nil, mismatch(t, dt)
	}
	var live array.Validity
	if !v.AllValid() {
		bits, err := array.NewBitmap(x, s.n*size)
		if err != nil {
			return nil, err
		}
		for row := range v.Bits().Ones() {
			bits.Fill(row*size, (row+1)*size, true)
		}
		live = array.ValidWhere(bits)
	}
	elements, err := importElements(x, s.child(0, s.first()*size, s.n*size, live), dt)
	if err != nil {
		return nil, err
	}
	return array.NewFixedSizeList(dt, s.n, elements, v)
}

func importElements(x *array.Exec, s span, list dtype.DType) (array.Array, error) {
	elements, err := importSpan(x, s, list.Elem())
	if err != nil {
		return nil, fmt.Errorf("list elements: %w", err)
	}
	return elements, nil
}

// lists are views of the first used elements from base.
type lists struct {
	offsets, sizes []uint32
	base, used     int
}

func importList(x *array.Exec, s span, t arrow.DataType, dt dtype.DType, v array.Validity) (array.Array, error) {
	if _, ok := t.(arrow.VarLenListLikeType); !ok || t.ID() == arrow.FIXED_SIZE_LIST || len(s.data.Children()) != 1 {
		return nil, mismatch(t, dt)
	}
	read, isView := s.adjacentLists, t.ID() == arrow.LIST_VIEW || t.ID() == arrow.LARGE_LIST_VIEW
	if isView {
		read = s.listViews
	}
	l, err := read(x, offsetWidth(t), v)
	if err != nil {
		return nil, err
	}
	var live array.Validity
	if isView || !v.AllValid() {
		bits, err := array.NewBitmap(x, l.used)
		if err != nil {
			return nil, err
		}
		for i, offset := range l.offsets {
			bits.Fill(int(offset), int(offset+l.sizes[i]), true)
		}
		live = array.ValidWhere(bits)
	}
	elements, err := importElements(x, s.child(0, l.base, l.used, live), dt)
	if err != nil {
		return nil, err
	}
	return array.NewList(dt, elements, l.offsets, l.sizes, v)
}

func (s span) adjacentLists(x *array.Exec, width int, v array.Validity) (lists, error) {
	offsets, base, err := s.offsets(x, width, s.data.Children()[0].Len())
	if err != nil {
		return lists{}, err
	}
	sizes, err := array.Make[uint32](x, s.n)
	if err != nil {
		return lists{}, err
	}
	for i := range sizes {
		sizes[i] = offsets[i+1] - offsets[i]
	}
	for i := range v.Nulls() {
		sizes[i] = 0
	}
	return lists{offsets[:s.n], sizes, base, int(offsets[s.n])}, nil
}

func (s span) listViews(x *array.Exec, width int, v array.Validity) (l lists, err error) {
	offsets, err := s.integers(x, 1, width)
	if err != nil {
		return l, err
	}
	sizes, err := s.integers(x, 2, width)
	if err != nil {
		return l, err
	}
	limit := int64(s.data.Children()[0].Len())
	start, end := limit, int64(0)
	for i, size := range sizes {
		switch offset := offsets[i]; {
		case size == 0 || !v.IsValid(i):
			sizes[i] = 0
		case offset < 0 || size < 0 || size > limit-offset:
			return l, format.Invalidf("the list in row %d is outside its %d elements", i, limit)
		default:
			start, end = min(start, offset), max(end, offset+size)
		}
	}
	if start = min(start, end); end-start > math.MaxInt32 {
		return l, format.Limitf("one array holds at most %d list elements", math.MaxInt32)
	}
	l = lists{make([]uint32, s.n), make([]uint32, s.n), int(start), int(end - start)}
	for i, size := range sizes {
		if size > 0 {
			l.offsets[i], l.sizes[i] = uint32(offsets[i]-start), uint32(size)
		}
	}
	return l, nil
}

// integers returns a widened copy of the span's share of buffer i.
func (s span) integers(x *array.Exec, i, width int) ([]int64, error) {
	stored, err := s.values(i, width, 0)
	if err != nil {
		return nil, err
	}
	wide, err := array.Make[int64](x, s.n)
	if err == nil {
		kernel.Widen(kernel.Bytes(wide), 8, stored, width, true)
	}
	return wide, err
}
