package builder

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/scalar"
)

// Bool builds arrays of booleans.
type Bool struct {
	rows
	values bits
}

// Append appends one value.
func (b *Bool) Append(v bool) {
	if b.note(b.values.extend(b.x, 1)) {
		b.values.bitmap().Set(b.n, v)
		b.n++
	}
}

// AppendSlice appends values.
func (b *Bool) AppendSlice(values []bool) {
	if b.note(b.values.append(b.x, array.PackBools(values))) {
		b.n += len(values)
	}
}

// Size implements [Builder].
func (b *Bool) Size() int { return len(b.values.bytes) }

// Grow implements [Builder].
func (b *Bool) Grow(n int) (err error) {
	b.values.bytes, err = grow(b.x, b.values.bytes, n/8+1)
	return err
}

// AppendNulls implements [Builder].
func (b *Bool) AppendNulls(n int) error {
	return appendNulls(&b.rows, n, func() error { return b.values.fill(b.x, n, false) })
}

// AppendZeros implements [Builder].
func (b *Bool) AppendZeros(n int) error { return b.AppendScalar(scalar.Bool(false), n) }

// AppendScalar implements [Builder].
func (b *Bool) AppendScalar(s scalar.Scalar, n int) error {
	return appendScalar(b, &b.rows, s, n, func() error { return b.values.fill(b.x, n, s.Bool()) })
}

// AppendArray implements [Builder].
func (b *Bool) AppendArray(a array.Array) error {
	return appendArray(&b.rows, a, func(c *array.Bool) error { return b.values.append(b.x, c.Bits()) })
}

// Finish implements [Builder].
func (b *Bool) Finish() (array.Array, error) {
	values := b.values.bitmap()
	b.values = bits{}
	v, err := b.finish()
	if err != nil {
		return nil, err
	}
	return array.NewBool(b.dt, values, v)
}
