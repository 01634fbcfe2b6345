package builder

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// Wrapper builds arrays of extension types, maps and variants. It has no validity
// of its own: nulls are those of the storage.
type Wrapper struct {
	dt        dtype.DType
	storage   child
	unchecked bool // whether values may have gone straight to the storage
}

func (*Wrapper) sealed() {}

// Storage returns the builder of the storage: for a map, a [*List] of {key, value}
// structs. The type checks what was appended there at Finish.
func (b *Wrapper) Storage() Builder {
	b.unchecked = true
	return b.storage.pending
}

// DType implements [Builder].
func (b *Wrapper) DType() dtype.DType { return b.dt }

// Len implements [Builder].
func (b *Wrapper) Len() int { return b.storage.len() }

// Size implements [Builder].
func (b *Wrapper) Size() int { return b.storage.pending.Size() }

// Grow implements [Builder].
func (b *Wrapper) Grow(n int) error {
	if !b.storage.copies {
		return nil // the storage may be given chunks
	}
	return b.storage.pending.Grow(n)
}

// AppendNulls implements [Builder].
func (b *Wrapper) AppendNulls(n int) error { return b.storage.pending.AppendNulls(n) }

// AppendZeros implements [Builder].
func (b *Wrapper) AppendZeros(n int) error { return b.storage.pending.AppendZeros(n) }

// AppendScalar implements [Builder].
func (b *Wrapper) AppendScalar(s scalar.Scalar, n int) error {
	s, err := s.As(b.dt)
	if err != nil {
		return err
	}
	return b.storage.pending.AppendScalar(s.Storage(), n)
}

// AppendArray implements [Builder].
func (b *Wrapper) AppendArray(a array.Array) error {
	if err := checkArray(b.dt, a); err != nil || a.Len() == 0 {
		return err
	}
	c, err := array.As[*array.Wrapper](b.storage.x, a, array.All(a))
	if err != nil {
		return err
	}
	return b.storage.appendArray(c.Storage())
}

// SetValidity implements [Builder]. Each appended array is wrapped in an
// [array.Masked]; one that already has nulls is an error.
func (b *Wrapper) SetValidity(v array.Validity) error { return b.storage.setValidity(v) }

// Finish implements [Builder].
func (b *Wrapper) Finish() (array.Array, error) {
	storage, err := b.storage.finish()
	if err != nil {
		return nil, err
	}
	if b.unchecked {
		return array.Wrap(b.storage.x, b.dt, storage)
	}
	return array.TrustedWrap(b.dt, storage)
}
