package columns

import (
	"cmp"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/codec/variant"
	"github.com/vortex/vortex/internal/kernel"
)

// Assemble returns a column as values of dt, which share its memory. It trusts none of it.
func Assemble(x *array.Exec, c Column, dt dtype.DType) (array.Array, error) {
	return assemble(x, c, c.Len, dt, array.Validity{})
}

// assemble takes the first n rows. Live has a null for each that lies under a null parent,
// where it may hold anything, even a null in a field that is not nullable.
func assemble(x *array.Exec, c Column, n int, dt dtype.DType, live array.Validity) (array.Array, error) {
	if n < 0 || n > c.Len {
		return nil, format.Invalidf("%d values of %s where %d are needed", c.Len, dt, n)
	}
	// A column of nulls or runs can claim any length in a few bytes.
	if err := x.Reserve(n/8, 1); err != nil {
		return nil, err
	}
	switch {
	case dt.Kind() == dtype.KindNull:
		return array.NewNull(n), nil
	case !dt.Nullable() && !live.AllValid():
		return assembleUnderNulls(x, c, n, dt, live)
	case c.Form == Runs:
		return assembleRuns(x, c, n, dt, live)
	case dt.HasStorage():
		return assembleWrapped(x, c, n, dt, live)
	}
	v := live
	if len(c.Validity) > 0 {
		bits, err := bitsOf(c.Validity, n)
		if err != nil {
			return nil, err
		}
		v = array.ValidWhere(bits).And(live)
	}
	switch dt.Kind() {
	case dtype.KindBool:
		bits, err := bitsOf(c.buffer(0), n)
		if err != nil {
			return nil, err
		}
		return array.NewBool(dt, bits, v)
	case dtype.KindPrimitive, dtype.KindDecimal:
		return assembleFixed(x, c, n, dt, v)
	case dtype.KindStruct:
		return assembleStruct(x, c, n, dt, v)
	case dtype.KindFixedSizeList:
		return assembleFixedLists(x, c, n, dt, v)
	case dtype.KindList:
		return assembleLists(x, c, n, dt, v)
	default:
		return assembleBytes(x, c, n, dt, v)
	}
}

var errShort = format.Invalidf("a buffer is too short for its values")

func (c Column) buffer(i int) []byte {
	if i < len(c.Buffers) {
		return c.Buffers[i]
	}
	return nil
}

func (c Column) child(i int) Column {
	if i < len(c.Children) {
		return c.Children[i]
	}
	return Column{}
}

// values returns the first n values of buffer i.
func (c Column) values(i, n, width int) ([]byte, error) {
	if len(c.buffer(i))/width < n {
		return nil, errShort
	}
	return c.buffer(i)[:n*width], nil
}

func (c Column) words(i, n int) ([]uint32, error) {
	b, err := c.values(i, n, 4)
	return kernel.Cast[uint32](b), err
}

// offsets returns n+1 offsets. With no rows, even the one may be left out.
func (c Column) offsets(n int) ([]uint32, error) {
	if n == 0 {
		return []uint32{0}, nil
	}
	return c.words(0, n+1)
}

func bitsOf(b []byte, n int) (array.Bitmap, error) {
	if len(b) < (n+7)/8 {
		return array.Bitmap{}, errShort
	}
	return array.BitmapOf(b, n), nil
}

// assembleUnderNulls gives a non-nullable child zeros under its parent's nulls.
func assembleUnderNulls(x *array.Exec, c Column, n int, dt dtype.DType, live array.Validity) (array.Array, error) {
	a, err := assemble(x, c, n, dt.AsNullable(), live)
	if err != nil {
		return nil, err
	}
	v, err := array.DecodeValidity(x, a, array.All(a))
	if err != nil {
		return nil, err
	}
	if v.NullCount() != live.NullCount() {
		return nil, format.Invalidf("nulls in non-nullable %s", dt)
	}
	return compute.FillNull(x, a, scalar.Zero(dt))
}

func assembleRuns(x *array.Exec, c Column, n int, dt dtype.DType, live array.Validity) (array.Array, error) {
	ends := kernel.Cast[uint32](c.buffer(0))
	if n > 0 && (len(ends) == 0 || !kernel.Sorted(ends) || int64(ends[len(ends)-1]) < int64(n)) {
		return nil, format.Invalidf("the ends of runs decrease, or stop before the rows do")
	}
	values, err := assemble(x, c.child(0), len(ends), dt.AsNullable(), array.Validity{})
	if err != nil {
		return nil, err
	}
	runs, err := array.Make[uint32](x, n)
	if err != nil {
		return nil, err
	}
	var run uint32
	for row := range runs {
		for ends[run] <= uint32(row) {
			run++
		}
		runs[row] = run
	}
	taken, err := compute.Take(x, values, array.FromSlice(runs))
	if err != nil {
		return nil, err
	}
	return array.WithNulls(x, taken, dt.Nullable(), live)
}

func assembleWrapped(x *array.Exec, c Column, n int, dt dtype.DType, live array.Validity) (array.Array, error) {
	storage, err := assemble(x, c, n, dt.Storage(), live)
	if err == nil && dt.Kind() == dtype.KindVariant {
		err = checkVariants(x, storage.(*array.Struct))
	}
	if err != nil {
		return nil, err
	}
	return array.Wrap(x, dt, storage)
}

func checkVariants(x *array.Exec, storage *array.Struct) error {
	metadata, err1 := array.As[*array.Bytes](x, storage.Fields()[0], array.All(storage))
	values, err2 := array.As[*array.Bytes](x, storage.Fields()[1], array.All(storage))
	if err := cmp.Or(err1, err2); err != nil {
		return err
	}
	for row := range storage.Validity().Rows(storage.Len()).All() {
		if err := variant.Validate(metadata.At(row), values.At(row)); err != nil {
			return format.Invalidf("row %d: %w", row, err)
		}
	}
	return nil
}

func assembleFixed(x *array.Exec, c Column, n int, dt dtype.DType, v array.Validity) (array.Array, error) {
	width := cmp.Or(c.Width, dt.Width())
	data, err := c.values(0, n, width)
	if err != nil {
		return nil, err
	}
	if dt.Kind() == dtype.KindDecimal {
		return array.NewDecimal(x, dt, data, width, v)
	}
	return array.NewFixed(dt, data, v)
}

func assembleBytes(x *array.Exec, c Column, n int, dt dtype.DType, v array.Validity) (array.Array, error) {
	if c.Form == Views {
		views, err := c.values(0, n, array.ViewLen)
		if err != nil {
			return nil, err
		}
		return array.NewBytesFromViews(x, dt, views, c.Buffers[1:], v)
	}
	offsets, err := c.offsets(n)
	if err != nil {
		return nil, err
	}
	return array.NewBytes(x, dt, c.buffer(1), offsets, v)
}
