package builder

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/scalar"
)

// Null builds arrays of the null dtype.
type Null struct{ rows }

// Size implements [Builder].
func (*Null) Size() int { return 0 }

// Grow implements [Builder].
func (*Null) Grow(int) error { return nil }

// AppendNulls implements [Builder].
func (b *Null) AppendNulls(n int) error {
	b.n += max(n, 0)
	return checkCount(n)
}

// AppendZeros implements [Builder].
func (b *Null) AppendZeros(n int) error { return b.AppendNulls(n) }

// AppendScalar implements [Builder].
func (b *Null) AppendScalar(s scalar.Scalar, n int) error {
	if _, err := s.As(b.dt); err != nil {
		return err
	}
	return b.AppendNulls(n)
}

// AppendArray implements [Builder].
func (b *Null) AppendArray(a array.Array) error {
	if err := checkArray(b.dt, a); err != nil {
		return err
	}
	return b.AppendNulls(a.Len())
}

// Finish implements [Builder].
func (b *Null) Finish() (array.Array, error) {
	a := array.NewNull(b.n)
	_, err := b.finish()
	return a, err
}
