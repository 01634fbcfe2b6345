package sorting

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
)

// Gather returns some rows of a decoded array, in the order given. Unlike [compute.Take] it also moves
// the elements of lists, in one pass, which spares each later step from copying them list by list.
func Gather(x *array.Exec, a array.Array, rows []uint32) (array.Array, error) {
	taken, err := compute.Take(x, a, array.FromSlice(rows))
	if err != nil {
		return nil, err
	}
	return withListsInOrder(x, taken)
}

func withListsInOrder(x *array.Exec, a array.Array) (_ array.Array, err error) {
	switch a := a.(type) {
	case *array.Struct:
		fields := make([]array.Array, len(a.Fields()))
		for i, field := range a.Fields() {
			if fields[i], err = withListsInOrder(x, field); err != nil {
				return nil, err
			}
		}
		return array.NewStruct(a.DType(), a.Len(), fields, a.Validity())
	case *array.Wrapper:
		storage, err := withListsInOrder(x, a.Storage())
		if err != nil {
			return nil, err
		}
		return array.TrustedWrap(a.DType(), storage)
	case *array.List:
		elements, offsets, err := compute.Flatten(x, a)
		if err == nil {
			elements, err = withListsInOrder(x, elements)
		}
		if err != nil {
			return nil, err
		}
		return array.NewListFromOffsets(x, a.DType(), elements, offsets, a.Validity())
	}
	return a, nil
}
