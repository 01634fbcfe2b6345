package builder

import (
	"math"
	"unsafe"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
)

// Primitive builds arrays of integers and floats.
type Primitive[T dtype.Number] struct{ fixed }

func newPrimitive(f fixed) Builder {
	switch f.dt.PType() {
	case dtype.U8:
		return &Primitive[uint8]{f}
	case dtype.U16, dtype.F16:
		return &Primitive[uint16]{f}
	case dtype.U32:
		return &Primitive[uint32]{f}
	case dtype.U64:
		return &Primitive[uint64]{f}
	case dtype.I8:
		return &Primitive[int8]{f}
	case dtype.I16:
		return &Primitive[int16]{f}
	case dtype.I32:
		return &Primitive[int32]{f}
	case dtype.I64:
		return &Primitive[int64]{f}
	case dtype.F32:
		return &Primitive[float32]{f}
	default:
		return &Primitive[float64]{f}
	}
}

// Append appends one value.
func (b *Primitive[T]) Append(v T) {
	end, width := len(b.data), int(unsafe.Sizeof(v))
	if end+width <= cap(b.data) || b.note(b.Grow(1)) {
		b.data = b.data[:end+width]
		*(*T)(unsafe.Pointer(&b.data[end])) = v
		b.n++
	}
}

// AppendSlice appends a copy of values.
func (b *Primitive[T]) AppendSlice(values []T) {
	if dst, err := b.extend(len(values)); b.note(err) {
		copy(dst, kernel.Bytes(values))
		b.n += len(values)
	}
}

// Decimal builds arrays of decimals, at the canonical width.
type Decimal struct{ fixed }

// Append appends the decimal with the given unscaled value. One beyond the precision is an error.
func (b *Decimal) Append(unscaled scalar.Int256) error {
	s, err := scalar.Exact(b.dt, unscaled)
	if err != nil {
		return err
	}
	return b.AppendScalar(s, 1)
}

// AppendSlice appends the decimals with the given unscaled values, or none if one
// is beyond the precision.
func (b *Decimal) AppendSlice(unscaled []int64) error {
	a, err := array.NewDecimal(b.x, b.dt, kernel.Bytes(unscaled), 8, array.Validity{})
	if err != nil {
		return err
	}
	return b.AppendArray(a)
}

type fixed struct {
	rows
	data []byte
}

func (b *fixed) extend(n int) ([]byte, error) { return extend(b.x, &b.data, b.bytesOf(n)) }

// bytesOf saturates, so that an absurd count meets the limit and does not wrap.
func (b *fixed) bytesOf(n int) int { return min(n, math.MaxInt/b.dt.Width()) * b.dt.Width() }

// Size implements [Builder].
func (b *fixed) Size() int { return len(b.data) }

// Grow implements [Builder].
func (b *fixed) Grow(n int) (err error) {
	b.data, err = grow(b.x, b.data, b.bytesOf(n))
	return err
}

// AppendNulls implements [Builder].
func (b *fixed) AppendNulls(n int) error {
	return appendNulls(&b.rows, n, func() error {
		dst, err := b.extend(n)
		clear(dst)
		return err
	})
}

// AppendZeros implements [Builder].
func (b *fixed) AppendZeros(n int) error { return b.AppendScalar(scalar.Zero(b.dt), n) }

// AppendScalar implements [Builder].
func (b *fixed) AppendScalar(s scalar.Scalar, n int) error {
	return appendScalar(b, &b.rows, s, n, func() error {
		dst, err := b.extend(n)
		if err == nil {
			first := s.AppendFixed(dst[:0])
			kernel.Fill(dst[len(first):], first)
		}
		return err
	})
}

// AppendArray implements [Builder]. It decodes straight into the builder's memory.
func (b *fixed) AppendArray(a array.Array) error {
	if err := checkArray(b.dt, a); err != nil {
		return err
	}
	dst, err := b.extend(a.Len())
	if err != nil {
		return err
	}
	v, err := array.DecodeInto(b.x, a, array.All(a), array.Sink{Dst: dst})
	if err != nil {
		return err
	}
	return b.add(a.Len(), v)
}

// Finish implements [Builder].
func (b *fixed) Finish() (array.Array, error) {
	data := b.data
	b.data = nil
	v, err := b.finish()
	if err != nil {
		return nil, err
	}
	return array.NewFixed(b.dt, data, v)
}
