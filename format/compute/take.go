// Package compute works on arrays in any encoding: taking rows, testing values,
// casting and aggregating. Each operation first asks the encoding for its fast
// path, and otherwise decodes.
package compute

import (
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
)

// Take returns the rows of a at positions, an integer array in any encoding whose
// values may repeat and come in any order. A null position gives a null, so the
// result is nullable if either input is. Rows that are not taken are not decoded,
// unless most are.
func Take(x *array.Exec, a, positions array.Array) (array.Array, error) {
	if !positions.DType().IsInteger() {
		return nil, format.Invalidf("positions are %s, not integers", positions.DType())
	}
	p, err := array.As[array.Fixed](x, positions, array.All(positions))
	if err != nil {
		return nil, err
	}
	nullable := a.DType().Nullable() || p.DType().Nullable()
	lo, hi, some := array.Extremes(p.Data(), p.DType().Width(), p.DType().PType().IsSigned(), p.Validity())
	switch {
	case !some && p.Len() > 0:
		return builder.NewConstant(scalar.Null(a.DType()), p.Len()), nil
	case some && (lo.Cmp(scalar.Int256{}) < 0 || hi.Cmp(scalar.Int256Of(int64(a.Len()))) >= 0):
		return nil, format.Invalidf("positions from %s to %s are outside an array of %d", lo, hi, a.Len())
	}
	at := picks{p.Data(), p.DType().Width()}
	if !p.Validity().AllValid() {
		if at, err = at.replaceNulls(x, p.Validity(), lo); err != nil {
			return nil, err
		}
	}
	return take(x, a, at, nullable, p.Validity())
}

// picks are positions that are in bounds, as unsigned integers of some width.
type picks struct {
	data  []byte
	width int
}

func (p picks) len() int { return len(p.data) / p.width }

func (p picks) replaceNulls(x *array.Exec, v array.Validity, with scalar.Int256) (picks, error) {
	data, err := x.Alloc(len(p.data), 1)
	if err != nil {
		return p, err
	}
	copy(data, p.data)
	for i := range v.Nulls() {
		with.AppendBytes(data[:i*p.width], p.width)
	}
	return picks{data, p.width}, nil
}

func (p picks) widen(x *array.Exec) ([]uint64, error) {
	wide, err := array.Make[uint64](x, p.len())
	if err == nil {
		kernel.Widen(kernel.Bytes(wide), 8, p.data, p.width, false)
	}
	return wide, err
}

// take gathers the rows, and adds the nulls of v.
func take(x *array.Exec, a array.Array, at picks, nullable bool, v array.Validity) (array.Array, error) {
	if w, ok := a.(*array.Widen); ok {
		narrow, err := take(x, w.Child(), at, nullable, v)
		if err != nil {
			return nil, err
		}
		return array.NewWiden(a.DType().WithNullable(nullable), narrow)
	}
	c, at, err := decodeTaken(x, a, at)
	if err != nil {
		return nil, err
	}
	if w, ok := c.(*array.Wrapper); ok {
		storage, err := take(x, w.Storage(), at, nullable, v)
		if err != nil {
			return nil, err
		}
		return array.TrustedWrap(a.DType().WithNullable(nullable), storage)
	}
	if c, ok := c.(interface{ Validity() array.Validity }); ok && !c.Validity().AllValid() {
		bits, err := gatherBits(x, c.Validity().Bits(), at)
		if err != nil {
			return nil, err
		}
		v = v.And(array.ValidWhere(bits))
	}
	return gather(x, c, at, nullable, v)
}

// decodeTaken decodes enough of a to hold the picks, and renumbers them to match.
func decodeTaken(x *array.Exec, a array.Array, at picks) (array.Array, picks, error) {
	rows := array.All(a)
	if !array.IsCanonical(a) && at.len() < a.Len()/4 {
		wide, err := at.widen(x)
		if err != nil {
			return nil, at, err
		}
		distinct := rank(wide)
		if rows, err = array.Positions(distinct); err != nil {
			return nil, at, err
		}
		at = picks{kernel.Bytes(wide), 8}
	}
	c, err := array.Canonicalize(x, a, rows)
	return c, at, err
}

// rank replaces each position with its rank among the distinct ones, and returns those.
func rank(positions []uint64) []int {
	distinct := make([]int, len(positions))
	for i, row := range positions {
		distinct[i] = int(row)
	}
	isSorted := kernel.Sorted(positions)
	if !isSorted {
		slices.Sort(distinct)
	}
	distinct = slices.Compact(distinct)
	if isSorted && len(distinct) == len(positions) {
		kernel.Ramp(kernel.Bytes(positions), 8, 0, 1)
		return distinct
	}
	for i, row := range positions {
		place, _ := slices.BinarySearch(distinct, int(row))
		positions[i] = uint64(place)
	}
	return distinct
}

// gather returns the picked values of a canonical array under the validity v.
func gather(x *array.Exec, c array.Array, at picks, nullable bool, v array.Validity) (array.Array, error) {
	dt := c.DType().WithNullable(nullable)
	switch c := c.(type) {
	case *array.Bool:
		bits, err := gatherBits(x, c.Bits(), at)
		if err != nil {
			return nil, err
		}
		return array.NewBool(dt, bits, v)
	case array.Fixed:
		data, err := gatherValues(x, c.Data(), dt.Width(), at)
		if err != nil {
			return nil, err
		}
		return array.NewFixed(dt, data, v)
	case *array.Bytes:
		views, err := gatherValues(x, c.Views(), array.ViewLen, at)
		if err != nil {
			return nil, err
		}
		return array.TrustedBytes(dt, views, c.Buffers(), v)
	case *array.Struct:
		fields := make([]array.Array, len(c.Fields()))
		for i, field := range c.Fields() {
			var err error
			if fields[i], err = take(x, field, at, field.DType().Nullable(), array.Validity{}); err != nil {
				return nil, err
			}
		}
		return array.NewStruct(dt, at.len(), fields, v)
	case *array.List:
		offsets, err := gatherValues(x, kernel.Bytes(c.Offsets()), 4, at)
		if err != nil {
			return nil, err
		}
		sizes, err := gatherValues(x, kernel.Bytes(c.Sizes()), 4, at)
		if err != nil {
			return nil, err
		}
		return array.NewList(dt, c.Elements(), kernel.Cast[uint32](offsets), kernel.Cast[uint32](sizes), v)
	case *array.FixedSizeList:
		elements, err := gatherElements(x, c, at)
		if err != nil {
			return nil, err
		}
		return array.NewFixedSizeList(dt, at.len(), elements, v)
	default:
		return array.NewNull(at.len()), nil
	}
}

func gatherValues(x *array.Exec, values []byte, width int, at picks) ([]byte, error) {
	dst, err := x.Alloc(at.len(), width)
	if err == nil && !kernel.Gather(dst, values, width, at.data, at.width) {
		err = format.Invalidf("a position is outside an array of %d", len(values)/width)
	}
	return dst, err
}

func gatherBits(x *array.Exec, bits array.Bitmap, at picks) (array.Bitmap, error) {
	out, err := array.NewBitmap(x, at.len())
	if err != nil {
		return out, err
	}
	if bits.Len() <= 4*at.len() {
		table := make([]byte, bits.Len())
		for i := range bits.Ones() {
			table[i] = 1
		}
		kernel.GatherBits(out.Bytes(), table, at.data, at.width)
		return out, nil
	}
	wide, err := at.widen(x)
	for i, row := range wide {
		out.Set(i, bits.Get(int(row)))
	}
	return out, err
}

func gatherElements(x *array.Exec, c *array.FixedSizeList, at picks) (array.Array, error) {
	size, elem := c.DType().ListSize(), c.DType().Elem()
	if elem.Width() > 0 && !elem.Nullable() && size > 0 && (array.IsCanonical(c.Elements()) || at.len() >= c.Len()/4) {
		// A UUID or a vector is one wide value.
		values, err := array.As[array.Fixed](x, c.Elements(), array.All(c.Elements()))
		if err != nil {
			return nil, err
		}
		data, err := gatherValues(x, values.Data(), size*elem.Width(), at)
		if err != nil {
			return nil, err
		}
		return array.NewFixed(elem, data, array.Validity{})
	}
	rows, err := at.widen(x)
	if err != nil {
		return nil, err
	}
	positions, err := array.Make[uint64](x, len(rows)*size)
	if err != nil {
		return nil, err
	}
	for i, row := range rows {
		kernel.Ramp(kernel.Bytes(positions[i*size:][:size]), 8, row*uint64(size), 1)
	}
	return take(x, c.Elements(), picks{kernel.Bytes(positions), 8}, c.Elements().DType().Nullable(), array.Validity{})
}
