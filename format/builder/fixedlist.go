package builder

import (
	"math"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/scalar"
)

// FixedSizeList builds lists of one size. It fills the elements of a null row itself.
type FixedSizeList struct {
	rows
	elements child
}

// Elements returns the builder of the elements. Append those of whole lists, then call [FixedSizeList.EndLists].
func (b *FixedSizeList) Elements() Builder { return b.elements.pending }

// EndLists counts n valid rows whose elements have been appended.
func (b *FixedSizeList) EndLists(n int) { b.n += n }

// Size implements [Builder].
func (b *FixedSizeList) Size() int { return b.elements.pending.Size() }

// Grow implements [Builder]. The elements grow by themselves, as they may be given chunks.
func (*FixedSizeList) Grow(int) error { return nil }

// AppendNulls implements [Builder].
func (b *FixedSizeList) AppendNulls(n int) error {
	return appendNulls(&b.rows, n, func() error { return b.pad(n) })
}

func (b *FixedSizeList) pad(n int) error {
	size := b.dt.ListSize()
	return appendFiller(b.elements.pending, min(n, math.MaxInt/max(1, size))*size)
}

// AppendZeros implements [Builder].
func (b *FixedSizeList) AppendZeros(n int) error {
	if err := checkCount(n); err != nil {
		return err
	}
	b.n += n
	return b.pad(n)
}

// AppendScalar implements [Builder].
func (b *FixedSizeList) AppendScalar(s scalar.Scalar, n int) error {
	return appendScalar(b, &b.rows, s, n, func() error {
		for i := 0; i < n && b.dt.ListSize() > 0; i++ {
			if err := appendItems(b.elements.pending, s); err != nil {
				return err
			}
		}
		return nil
	})
}

// AppendArray implements [Builder].
func (b *FixedSizeList) AppendArray(a array.Array) error {
	return appendArray(&b.rows, a, func(c *array.FixedSizeList) error { return b.elements.appendArray(c.Elements()) })
}

// Finish implements [Builder].
func (b *FixedSizeList) Finish() (array.Array, error) {
	n := b.n
	elements, err := b.elements.finish()
	b.note(err)
	v, err := b.finish()
	if err != nil {
		return nil, err
	}
	return array.NewFixedSizeList(b.dt, n, elements, v)
}
