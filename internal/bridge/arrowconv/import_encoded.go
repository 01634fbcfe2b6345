package arrowconv

import (
	"fmt"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
)

func importDictionary(x *array.Exec, s span, t *arrow.DictionaryType, dt dtype.DType) (array.Array, error) {
	indexType, err := integerDType(t.IndexType)
	if err != nil {
		return nil, err
	}
	v, err := s.validity()
	if err != nil {
		return nil, err
	}
	indices, err := importPlain(x, s, t.IndexType, indexType.AsNullable(), v)
	if err != nil {
		return nil, err
	}
	dictionary, _ := s.data.Dictionary().(*arrowarray.Data)
	if dictionary == nil { // as an empty array may have it
		empty := arrowarray.MakeArrayOfNull(heap, t.ValueType, 0)
		defer empty.Release()
		dictionary, _ = empty.Data().(*arrowarray.Data)
	}
	values, err := importSpan(x, span{data: dictionary, n: dictionary.Len()}, dt.AsNullable())
	if err != nil {
		return nil, fmt.Errorf("dictionary: %w", err)
	}
	return expand(x, values, indices, dt, array.Validity{})
}

func importRuns(x *array.Exec, s span, t *arrow.RunEndEncodedType, dt dtype.DType) (array.Array, error) {
	if len(s.data.Children()) != 2 || !t.ValidRunEndsType(t.RunEnds()) {
		return nil, mismatch(t, dt)
	}
	all := s.child(0, 0, s.data.Children()[0].Len(), array.Validity{})
	ends, err := all.integers(x, 1, widthOf(t.RunEnds()))
	if err != nil {
		return nil, err
	}
	if s.n > 0 && (len(ends) == 0 || !kernel.Sorted(ends) || ends[len(ends)-1] < int64(s.first()+s.n)) {
		return nil, format.Invalidf("the Arrow run ends decrease, or stop before the array does")
	}
	positions, err := array.Make[uint32](x, s.n)
	if err != nil {
		return nil, err
	}
	first := sort.Search(len(ends), func(i int) bool { return ends[i] > int64(s.first()) })
	runs := 0
	for row := 0; row < s.n; runs++ {
		for end := int(min(ends[first+runs]-int64(s.first()), int64(s.n))); row < end; row++ {
			positions[row] = uint32(runs)
		}
	}
	values, err := importSpan(x, s.child(1, first, runs, array.Validity{}), dt.AsNullable())
	if err != nil {
		return nil, fmt.Errorf("run values: %w", err)
	}
	return expand(x, values, array.FromSlice(positions), dt, s.live)
}

func expand(x *array.Exec, values, positions array.Array, dt dtype.DType, live array.Validity) (array.Array, error) {
	taken, err := compute.Take(x, values, positions)
	if err != nil {
		return nil, err
	}
	return array.WithNulls(x, taken, dt.Nullable(), live)
}

func integerDType(t arrow.DataType) (dtype.DType, error) {
	if !arrow.IsInteger(t.ID()) {
		return dtype.DType{}, format.Invalidf("dictionary indices are %s, not integers", t)
	}
	return typeReader{}.plain(t)
}
