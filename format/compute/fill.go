package compute

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
)

// FillNull returns a, made non-nullable, with value in place of each null. The
// value is not null, and has the dtype of a, nullability aside.
func FillNull(x *array.Exec, a array.Array, value scalar.Scalar) (array.Array, error) {
	dt := a.DType().AsNonNullable()
	value, err := value.As(dt)
	if err != nil {
		return nil, err
	}
	c, err := array.Canonicalize(x, a, array.All(a))
	if err != nil {
		return nil, err
	}
	v, err := array.DecodeValidity(x, c, array.All(c))
	if err != nil {
		return nil, err
	}
	if v.AllValid() {
		return array.WithNulls(x, c, false, v)
	}
	if f, ok := c.(array.Fixed); ok {
		data, err := x.Alloc(len(f.Data()), 1)
		if err != nil {
			return nil, err
		}
		copy(data, f.Data())
		for i := range v.Nulls() {
			value.AppendFixed(data[:i*dt.Width()])
		}
		return array.NewFixed(dt, data, array.Validity{})
	}
	return takeFilled(x, c, v, value)
}

// takeFilled appends value to a as one more row, and takes that row for each null.
func takeFilled(x *array.Exec, a array.Array, v array.Validity, value scalar.Scalar) (array.Array, error) {
	value, err := value.As(a.DType())
	if err != nil {
		return nil, err
	}
	extended, err := builder.NewChunked(a.DType(), a, builder.NewConstant(value, 1))
	if err != nil {
		return nil, err
	}
	positions, err := array.Make[uint64](x, a.Len())
	if err != nil {
		return nil, err
	}
	kernel.Ramp(kernel.Bytes(positions), 8, 0, 1)
	for i := range v.Nulls() {
		positions[i] = uint64(a.Len())
	}
	return take(x, extended, picks{kernel.Bytes(positions), 8}, false, array.Validity{})
}
