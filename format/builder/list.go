package builder

import (
	"errors"
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
)

// List builds list views, from lists in any encoding. It rebases the offsets of an
// appended array and keeps its views as they are, overlaps included, so the time
// taken depends on the number of lists and not on their length.
type List struct {
	rows
	elements       child
	offsets, sizes []uint32
	open           int // where the list that is being built starts
}

// Elements returns the builder of the elements. Append those of one list, then call [List.EndList].
func (b *List) Elements() Builder { return b.elements.pending }

// EndList appends the list of the elements appended since the last row.
func (b *List) EndList() {
	if b.note(b.closeLists(1)) {
		b.n++
	}
}

// EndLists is [List.EndList] for several lists, of the given sizes, which have to add up to those elements.
func (b *List) EndLists(sizes []uint32) {
	next := uint64(b.open)
	offsets, added, err := b.extend(len(sizes))
	if !b.note(err) {
		return
	}
	copy(added, sizes)
	for i, size := range sizes {
		offsets[i], next = uint32(next), next+uint64(size)
	}
	if b.n += len(sizes); next != uint64(b.open) {
		b.note(format.Invalidf("lists end at element %d of %d", next, b.open))
	}
}

// AppendList appends one list, whose elements stay in their encoding.
func (b *List) AppendList(elements array.Array) error {
	if err := b.elements.appendArray(elements); err != nil {
		return err
	}
	b.EndList()
	return b.err
}

// closeLists appends n views of the open elements.
func (b *List) closeLists(n int) error {
	start := b.open
	offsets, sizes, err := b.extend(n)
	for i := range offsets {
		offsets[i], sizes[i] = uint32(start), uint32(b.open-start)
	}
	return err
}

// extend adds n views for the caller to fill, and takes the elements so far as theirs.
func (b *List) extend(n int) (offsets, sizes []uint32, err error) {
	if b.open = b.elements.len(); b.open > math.MaxInt32 {
		return nil, nil, format.Limitf("one array holds at most %d list elements", math.MaxInt32)
	}
	if err := b.Grow(n); err != nil {
		return nil, nil, err
	}
	end := len(b.offsets)
	b.offsets, b.sizes = b.offsets[:end+n], b.sizes[:end+n]
	return b.offsets[end:], b.sizes[end:], nil
}

// Size implements [Builder].
func (b *List) Size() int { return 8*len(b.offsets) + b.elements.pending.Size() }

// Grow implements [Builder].
func (b *List) Grow(n int) (err error) {
	if b.offsets, err = grow(b.x, b.offsets, n); err == nil {
		b.sizes, err = grow(b.x, b.sizes, n)
	}
	return err
}

// AppendNulls implements [Builder].
func (b *List) AppendNulls(n int) error {
	return appendNulls(&b.rows, n, func() error { return b.closeLists(n) })
}

// AppendZeros implements [Builder].
func (b *List) AppendZeros(n int) error { return b.AppendScalar(scalar.Zero(b.dt), n) }

// AppendScalar implements [Builder]. The n lists are views of one copy of the elements.
func (b *List) AppendScalar(s scalar.Scalar, n int) error {
	return appendScalar(b, &b.rows, s, n, func() error {
		if err := appendItems(b.elements.pending, s); err != nil {
			return err
		}
		return b.closeLists(n)
	})
}

func appendItems(b Builder, list scalar.Scalar) error {
	for _, item := range list.Items() {
		if err := b.AppendScalar(item, 1); err != nil {
			return err
		}
	}
	return nil
}

// AppendArray implements [Builder].
func (b *List) AppendArray(a array.Array) error {
	if b.copies {
		return appendArray(&b.rows, a, b.copyLists)
	}
	return appendArray(&b.rows, a, b.shareLists)
}

func (b *List) shareLists(c *array.List) error {
	// Only what the views cover is kept, so slices of one array do not multiply it.
	if _, ok := c.Contiguous(); !ok {
		c = c.Trim()
	}
	from, lengths := c.Offsets(), c.Sizes()
	start, _ := kernel.MinMax(from)
	end := kernel.MaxEnd(from, lengths)
	base := uint32(b.elements.len())
	if err := b.elements.appendArray(array.Select(c.Elements(), array.Range(int(start), int(end)))); err != nil {
		return err
	}
	offsets, sizes, err := b.extend(c.Len())
	if err != nil {
		return err
	}
	kernel.Add(kernel.Bytes(offsets), kernel.Bytes(from), 4, uint64(base-start))
	copy(sizes, lengths)
	return nil
}

// copyLists lays the valid lists end to end, copying each stretch of adjacent ones at once.
func (b *List) copyLists(c *array.List) error {
	if _, ok := c.Contiguous(); ok && c.Validity().AllValid() {
		return b.shareLists(c) // the child makes the copy
	}
	// Decoding the elements list by list would cost a block of them for each.
	decoded, err := array.DecodeAll(b.x, c)
	if err != nil {
		return err
	}
	c = decoded.(*array.List)
	next := b.elements.len()
	offsets, sizes, err := b.extend(c.Len())
	if err != nil {
		return err
	}
	start, end := 0, 0
	flush := func() error { return b.elements.appendArray(array.Select(c.Elements(), array.Range(start, end))) }
	for i, size := range c.Sizes() {
		if !c.Validity().IsValid(i) {
			size = 0
		}
		if offset := int(c.Offsets()[i]); size > 0 && offset != end {
			if err := flush(); err != nil {
				return err
			}
			start, end = offset, offset
		}
		offsets[i], sizes[i] = uint32(next), size
		next, end = next+int(size), end+int(size)
	}
	return errors.Join(flush(), b.closeLists(0))
}

// Finish implements [Builder].
func (b *List) Finish() (array.Array, error) {
	offsets, sizes := b.offsets, b.sizes
	b.offsets, b.sizes, b.open = nil, nil, 0
	elements, err := b.elements.finish()
	b.note(err)
	v, err := b.finish()
	if err != nil {
		return nil, err
	}
	return array.NewList(b.dt, elements, offsets, sizes, v)
}
