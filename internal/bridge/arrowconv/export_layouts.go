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

func (e *export) bytes(a *array.Bytes, t arrow.DataType) (parts, error) {
	p := parts{validity: a.Validity()}
	if t.ID() == arrow.FIXED_SIZE_BINARY {
		data, err := e.fixedBytes(a, widthOf(t))
		p.buffers = [][]byte{data}
		return p, err
	}
	if binary, ok := t.(arrow.BinaryDataType); !ok || binary.IsUtf8() && a.DType().Kind() != dtype.KindUTF8 {
		return p, mismatch(t, a.DType())
	}
	if _, ok := t.(arrow.BinaryViewDataType); ok {
		p.buffers = append([][]byte{a.Views()}, a.Buffers()...)
		return p, nil
	}
	data, offsets, err := a.Packed(e.x)
	if err != nil {
		if totalLen(a) > math.MaxInt32 {
			err = fmt.Errorf("%w: over 2 GiB of %s", ErrOverflow, t)
		}
		return p, err
	}
	wide, err := e.offsets(offsets, t)
	p.buffers = [][]byte{wide, data}
	return p, err
}

func totalLen(a *array.Bytes) (total int64) {
	for i := range a.Validity().Rows(a.Len()).All() {
		total += int64(len(a.At(i)))
	}
	return total
}

func (e *export) fixedBytes(a *array.Bytes, width int) ([]byte, error) {
	data, err := e.x.Alloc(a.Len(), width)
	if err != nil {
		return nil, err
	}
	clear(data)
	for i := range a.Validity().Rows(a.Len()).All() {
		// A non-nullable field is empty under a null parent.
		if n := len(a.At(i)); n != width && n != 0 {
			return nil, format.Invalidf("row %d has %d bytes, not %d", i, n, width)
		}
		copy(data[i*width:], a.At(i))
	}
	return data, nil
}

// offsets returns offsets or sizes at the width that t has them.
func (e *export) offsets(offsets []uint32, t arrow.DataType) ([]byte, error) {
	if offsetWidth(t) == 4 {
		return kernel.Bytes(offsets), nil
	}
	wide, err := e.x.Alloc(len(offsets), 8)
	if err == nil {
		kernel.Widen(wide, 8, kernel.Bytes(offsets), 4, false)
	}
	return wide, err
}

func (e *export) structs(a *array.Struct, t arrow.DataType) (parts, error) {
	if interval, ok := intervalParts[t.ID()]; ok && interval.SameValues(a.DType()) {
		return e.intervals(a, widthOf(t))
	}
	p := parts{validity: a.Validity()}
	wanted, ok := t.(*arrow.StructType)
	if !ok || wanted.NumFields() != len(a.Fields()) {
		return p, mismatch(t, a.DType())
	}
	for i, field := range a.Fields() {
		if err := e.addChild(&p, field, wanted.Field(i).Type); err != nil {
			return p, fmt.Errorf("field %q: %w", wanted.Field(i).Name, err)
		}
	}
	return p, nil
}

func (e *export) intervals(a *array.Struct, stride int) (parts, error) {
	whole, err := e.x.Alloc(a.Len(), stride)
	if err != nil {
		return parts{}, err
	}
	at := 0
	for _, field := range a.Fields() {
		part, err := array.As[array.Fixed](e.x, field, array.All(field))
		if err != nil {
			return parts{}, err
		}
		data, width := part.Data(), field.DType().Width()
		for row := range a.Len() {
			copy(whole[row*stride+at:], data[row*width:][:width])
		}
		at += width
	}
	return parts{validity: a.Validity(), buffers: [][]byte{whole}}, nil
}

func (e *export) lists(a *array.List, t arrow.DataType) (parts, error) {
	p := parts{validity: a.Validity()}
	wanted, ok := t.(arrow.ListLikeType)
	if !ok || t.ID() == arrow.FIXED_SIZE_LIST || t.ID() == arrow.MAP && !isEntry(a.DType().Elem()) {
		return p, mismatch(t, a.DType())
	}
	elements, offsets, err := compute.Flatten(e.x, a)
	if err != nil {
		return p, err
	}
	buffers := [][]uint32{offsets}
	if t.ID() == arrow.LIST_VIEW || t.ID() == arrow.LARGE_LIST_VIEW {
		sizes, err := array.Make[uint32](e.x, a.Len())
		if err != nil {
			return p, err
		}
		for i := range sizes {
			sizes[i] = offsets[i+1] - offsets[i]
		}
		buffers = [][]uint32{offsets[:a.Len()], sizes}
	}
	for _, b := range buffers {
		wide, err := e.offsets(b, t)
		if err != nil {
			return p, err
		}
		p.buffers = append(p.buffers, wide)
	}
	err = e.addChild(&p, elements, wanted.Elem())
	return p, err
}

// isEntry reports whether dt has no null where Arrow's maps forbid one.
func isEntry(dt dtype.DType) bool {
	return !dt.Nullable() && len(dt.Fields()) == 2 && !dt.Fields()[0].DType.Nullable()
}

func (e *export) fixedLists(a *array.FixedSizeList, t arrow.DataType) (parts, error) {
	p, dt := parts{validity: a.Validity()}, a.DType()
	if t.ID() == arrow.FIXED_SIZE_BINARY && widthOf(t) == dt.ListSize() && dt.Elem().Equal(dtype.U8.DType()) {
		data, err := array.As[array.Fixed](e.x, a.Elements(), array.All(a.Elements()))
		if err == nil {
			p.buffers = [][]byte{data.Data()}
		}
		return p, err
	}
	if t.ID() == arrow.LIST { // as Parquet holds them
		lists, err := compute.Cast(e.x, a, dtype.List(dt.Elem()).AsNullable())
		if err != nil {
			return p, err
		}
		return e.parts(lists, t)
	}
	wanted, ok := t.(*arrow.FixedSizeListType)
	if !ok || int(wanted.Len()) != dt.ListSize() {
		return p, mismatch(t, dt)
	}
	err := e.addChild(&p, a.Elements(), wanted.Elem())
	return p, err
}
