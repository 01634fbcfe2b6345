package array

import (
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
)

// FixedSizeList is the canonical array of lists that all have one size. A null
// row takes up its elements too, which hold arbitrary values.
type FixedSizeList struct {
	nullable
	elements Array
}

// NewFixedSizeList returns n lists that lie end to end in elements.
func NewFixedSizeList(dt dtype.DType, n int, elements Array, v Validity) (*FixedSizeList, error) {
	if dt.Kind() != dtype.KindFixedSizeList || n > math.MaxInt/max(1, dt.ListSize()) {
		return nil, format.Invalidf("cannot make %d fixed-size lists of %s", n, dt)
	}
	if err := checkChild(elements, dt.Elem(), n*dt.ListSize()); err != nil {
		return nil, err
	}
	base, err := newNullable(dt, n, v)
	if err != nil {
		return nil, err
	}
	return &FixedSizeList{base, elements}, nil
}

// Encoding returns "fixed_size_list".
func (*FixedSizeList) Encoding() Encoding { return "fixed_size_list" }

// Elements returns the elements of all the rows.
func (a *FixedSizeList) Elements() Array { return a.elements }

// At returns the elements of row i, undecoded.
func (a *FixedSizeList) At(i int) Array {
	return Select(a.elements, Range(i*a.dt.ListSize(), (i+1)*a.dt.ListSize()))
}

// Children implements [Parent].
func (a *FixedSizeList) Children() []Child { return []Child{{"elements", a.elements}} }

// Decode implements [Array]. It selects from the elements and decodes none.
func (a *FixedSizeList) Decode(x *Exec, rows Rows) (Array, error) {
	size := a.dt.ListSize()
	if rows.IsRange() {
		return &FixedSizeList{a.pick(rows), Select(a.elements, Range(rows.start*size, rows.end*size))}, nil
	}
	if err := x.Reserve(rows.count*size, 8); err != nil {
		return nil, err
	}
	positions := make([]int, 0, rows.count*size)
	for row := range rows.All() {
		for j := range size {
			positions = append(positions, row*size+j)
		}
	}
	return &FixedSizeList{a.pick(rows), Select(a.elements, listed(positions, 0))}, nil
}

func (a *FixedSizeList) mapChildren(f func(Array) (Array, error)) (Array, error) {
	elements, err := f(a.elements)
	if err != nil {
		return nil, err
	}
	return &FixedSizeList{a.nullable, elements}, nil
}
