package compute

import (
	"fmt"
	"math"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
)

func castStruct(x *array.Exec, a *array.Struct, to dtype.DType) (array.Array, error) {
	sameName := func(f, g dtype.Field) bool { return f.Name == g.Name }
	if to.Kind() != dtype.KindStruct || !slices.EqualFunc(a.DType().Fields(), to.Fields(), sameName) {
		return nil, noCast(a.DType(), to)
	}
	fields := make([]array.Array, len(to.Fields()))
	for i, f := range to.Fields() {
		var err error
		if fields[i], err = castLive(x, a.Fields()[i], f.DType, a.Validity()); err != nil {
			return nil, fmt.Errorf("field %q: %w", f.Name, err)
		}
	}
	return array.NewStruct(to, a.Len(), fields, a.Validity())
}

func castMap(x *array.Exec, a *array.Wrapper, to dtype.DType) (array.Array, error) {
	from := a.DType()
	if from.Kind() != dtype.KindMap || to.Kind() != dtype.KindMap || to.KeysSorted() && !from.KeysSorted() {
		return nil, noCast(from, to)
	}
	entries, err := Cast(x, a.Storage(), to.Storage())
	if err != nil {
		return nil, err
	}
	return array.TrustedWrap(to, entries)
}

func castList(x *array.Exec, a *array.List, to dtype.DType) (array.Array, error) {
	if to.Kind() != dtype.KindList && to.Kind() != dtype.KindFixedSizeList {
		return nil, noCast(a.DType(), to)
	}
	// Flattening drops the elements that no valid list holds, which need not fit.
	elements, offsets, err := Flatten(x, a)
	if err != nil {
		return nil, err
	}
	if elements, err = Cast(x, elements, to.Elem()); err != nil {
		return nil, fmt.Errorf("list elements: %w", err)
	}
	if to.Kind() == dtype.KindList {
		return array.NewListFromOffsets(x, to, elements, offsets, a.Validity())
	}
	valid := a.Validity().Rows(a.Len())
	for row := range valid.All() {
		if size := int(a.Sizes()[row]); size != to.ListSize() {
			return nil, format.Invalidf("cannot cast the list of %d in row %d to %s", size, row, to)
		}
	}
	dense, err := array.NewFixedSizeList(to, valid.Len(), elements, array.Validity{})
	if err != nil {
		return nil, err
	}
	return spread(x, dense, a.Len(), a.Validity())
}

// spread returns n rows whose valid ones are, in order, those of the nullable array dense.
func spread(x *array.Exec, dense array.Array, n int, v array.Validity) (array.Array, error) {
	if dense.Len() == n {
		return dense, nil
	}
	if dense.Len() == 0 {
		return builder.NewConstant(scalar.Null(dense.DType()), n), nil
	}
	positions, err := array.Make[uint64](x, n)
	if err != nil {
		return nil, err
	}
	clear(positions)
	var next uint64
	for row := range v.Bits().Ones() {
		positions[row] = next
		next++
	}
	return take(x, dense, picks{kernel.Bytes(positions), 8}, true, v)
}

func castFixedSizeList(x *array.Exec, a *array.FixedSizeList, to dtype.DType) (array.Array, error) {
	size := a.DType().ListSize()
	if to.Kind() != dtype.KindList && (to.Kind() != dtype.KindFixedSizeList || to.ListSize() != size) {
		return nil, noCast(a.DType(), to)
	}
	if a.Elements().Len() > math.MaxInt32 {
		return nil, format.Limitf("one array holds at most %d list elements", math.MaxInt32)
	}
	offsets, err := array.Make[uint32](x, a.Len()+1)
	if err != nil {
		return nil, err
	}
	kernel.Ramp(kernel.Bytes(offsets), 4, 0, uint64(size))
	lists, err := array.NewListFromOffsets(x, dtype.List(a.DType().Elem()).AsNullable(), a.Elements(), offsets, a.Validity())
	if err != nil {
		return nil, err
	}
	return castList(x, lists, to)
}
