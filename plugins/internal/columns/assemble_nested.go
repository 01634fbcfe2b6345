package columns

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
)

func assembleStruct(x *array.Exec, c Column, n int, dt dtype.DType, v array.Validity) (array.Array, error) {
	fields := make([]array.Array, len(dt.Fields()))
	for i, f := range dt.Fields() {
		var err error
		if fields[i], err = assemble(x, c.child(i), n, f.DType, v); err != nil {
			return nil, fmt.Errorf("field %q: %w", f.Name, err)
		}
	}
	return array.NewStruct(dt, n, fields, v)
}

func assembleFixedLists(x *array.Exec, c Column, n int, dt dtype.DType, v array.Validity) (array.Array, error) {
	size := dt.ListSize()
	if n > math.MaxInt/max(size, 1) {
		return nil, errShort
	}
	var live array.Validity
	if !v.AllValid() {
		bits, err := array.NewBitmap(x, n*size)
		if err != nil {
			return nil, err
		}
		for row := range v.Bits().Ones() {
			bits.Fill(row*size, (row+1)*size, true)
		}
		live = array.ValidWhere(bits)
	}
	elements, err := assemble(x, c.child(0), n*size, dt.Elem(), live)
	if err != nil {
		return nil, fmt.Errorf("list elements: %w", err)
	}
	return array.NewFixedSizeList(dt, n, elements, v)
}

func assembleLists(x *array.Exec, c Column, n int, dt dtype.DType, v array.Validity) (array.Array, error) {
	offsets, sizes, err := listBounds(x, c, n, v)
	if err != nil {
		return nil, err
	}
	child := c.child(0)
	if kernel.MaxEnd(offsets, sizes) > uint64(child.Len) {
		return nil, format.Invalidf("a list ends past its %d elements", child.Len)
	}
	used, err := usedElements(x, offsets, sizes, child.Len)
	if err != nil {
		return nil, err
	}
	elements, err := assemble(x, child, child.Len, dt.Elem(), array.ValidWhere(used))
	if err != nil {
		return nil, fmt.Errorf("list elements: %w", err)
	}
	return array.NewList(dt, elements, offsets, sizes, v)
}

// listBounds returns where each list starts and how long it is. Null and empty lists start at zero.
func listBounds(x *array.Exec, c Column, n int, v array.Validity) (offsets, sizes []uint32, err error) {
	var starts, second []uint32 // second has sizes for views, and otherwise ends
	if c.Form == Views {
		var sizesErr error
		starts, err = c.words(0, n)
		second, sizesErr = c.words(1, n)
		err = cmp.Or(err, sizesErr)
	} else if starts, err = c.offsets(n); err == nil {
		second = starts[1:]
		if !kernel.Sorted(starts) {
			err = format.Invalidf("the offsets of lists decrease")
		}
	}
	if err != nil {
		return nil, nil, err
	}
	both, err := array.Make[uint32](x, 2*n)
	if err != nil {
		return nil, nil, err
	}
	clear(both)
	offsets, sizes = both[:n:n], both[n:]
	for row := range v.Rows(n).All() {
		size := second[row]
		if c.Form != Views {
			size -= starts[row]
		}
		if size > 0 {
			offsets[row], sizes[row] = starts[row], size
		}
	}
	return offsets, sizes, nil
}

// usedElements returns a bit for each element, set if a list has it. Lists may overlap, so it goes by how far each start reaches.
func usedElements(x *array.Exec, offsets, sizes []uint32, elements int) (array.Bitmap, error) {
	used, err := array.NewBitmap(x, elements)
	if err != nil {
		return used, err
	}
	spans, err := array.Make[uint64](x, len(offsets))
	if err != nil {
		return used, err
	}
	defer x.Free(kernel.Bytes(spans))
	for i, offset := range offsets {
		spans[i] = uint64(offset)<<32 | uint64(sizes[i])
	}
	slices.Sort(spans)
	reached := 0
	for _, span := range spans {
		start := int(span >> 32)
		if end := start + int(uint32(span)); end > reached {
			used.Fill(max(start, reached), end, true)
			reached = end
		}
	}
	return used, nil
}
