package array

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
)

// List is the canonical array of lists, laid out as Arrow's list view: row i is
// the sizes[i] elements from offsets[i]. Lists may overlap, leave gaps and come
// in any order. All are in bounds, those of null rows too.
type List struct {
	nullable
	elements       Array
	offsets, sizes []uint32
}

// NewList returns a list view, after checking its bounds. It keeps the slices.
func NewList(dt dtype.DType, elements Array, offsets, sizes []uint32, v Validity) (*List, error) {
	if dt.Kind() != dtype.KindList || elements == nil || !elements.DType().Equal(dt.Elem()) || len(offsets) != len(sizes) {
		return nil, format.Invalidf("the elements, %d offsets and %d sizes do not make %s", len(offsets), len(sizes), dt)
	}
	if end := kernel.MaxEnd(offsets, sizes); end > uint64(elements.Len()) {
		return nil, format.Invalidf("a list ends at element %d of %d", end, elements.Len())
	}
	base, err := newNullable(dt, len(offsets), v)
	if err != nil {
		return nil, err
	}
	return &List{base, elements, offsets, sizes}, nil
}

// NewListFromOffsets returns the lists that lie end to end: row i is the
// elements from offsets[i] up to offsets[i+1]. It keeps the slice.
func NewListFromOffsets(x *Exec, dt dtype.DType, elements Array, offsets []uint32, v Validity) (*List, error) {
	if len(offsets) == 0 || !kernel.Sorted(offsets) {
		return nil, format.Invalidf("list offsets are missing, or decrease")
	}
	sizes, err := Make[uint32](x, len(offsets)-1)
	if err != nil {
		return nil, err
	}
	for i := range sizes {
		sizes[i] = offsets[i+1] - offsets[i]
	}
	return NewList(dt, elements, offsets[:len(sizes)], sizes, v)
}

// Encoding returns "listview".
func (*List) Encoding() Encoding { return "listview" }

// Elements returns the array that the lists are views of.
func (a *List) Elements() Array { return a.elements }

// Offsets returns where each list starts among the elements.
func (a *List) Offsets() []uint32 { return a.offsets }

// Sizes returns the length of each list.
func (a *List) Sizes() []uint32 { return a.sizes }

// At returns the elements of row i, undecoded.
func (a *List) At(i int) Array {
	return Select(a.elements, Range(int(a.offsets[i]), int(a.offsets[i])+int(a.sizes[i])))
}

// Children implements [Parent].
func (a *List) Children() []Child { return []Child{{"elements", a.elements}} }

// Decode implements [Array]. It leaves the elements as they are.
func (a *List) Decode(x *Exec, rows Rows) (Array, error) {
	offsets, err := pickValues(x, kernel.Bytes(a.offsets), 4, rows)
	if err != nil {
		return nil, err
	}
	sizes, err := pickValues(x, kernel.Bytes(a.sizes), 4, rows)
	if err != nil {
		return nil, err
	}
	return &List{a.pick(rows), a.elements, kernel.Cast[uint32](offsets), kernel.Cast[uint32](sizes)}, nil
}

// Contiguous reports whether each list, null or not, starts where the one before it ends, and returns the elements that they cover.
func (a *List) Contiguous() (elements Rows, ok bool) {
	if a.n == 0 {
		return Rows{}, true
	}
	end, gaps, sizes := a.offsets[0], uint32(0), a.sizes[:len(a.offsets)]
	for i, offset := range a.offsets {
		gaps, end = gaps|(offset^end), offset+sizes[i]
	}
	return Range(int(a.offsets[0]), int(end)), gaps == 0
}

func (a *List) mapChildren(f func(Array) (Array, error)) (Array, error) {
	elements, err := f(a.elements)
	if err != nil {
		return nil, err
	}
	return &List{a.nullable, elements, a.offsets, a.sizes}, nil
}
