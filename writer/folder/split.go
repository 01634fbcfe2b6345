package folder

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/query/folders"
	"github.com/vortex/vortex/internal/query/sorting"
	"github.com/vortex/vortex/internal/values/rowkey"
)

// group is rows of one partition, without their keys.
type group struct {
	// folder is empty, or ends in a slash.
	folder string
	rows   array.Array
}

// split groups decoded rows, keeping their order. It refuses those whose folder cannot be named.
func (w *Writer) split(x *array.Exec, a array.Array) (groups []group, refused, err error) {
	if len(w.columns.KeyFields) == 0 {
		return []group{{"", a}}, nil, nil
	}
	fields := a.(*array.Struct).Fields()
	keys, err := array.NewStruct(w.columns.KeyType, a.Len(), folders.Pick(fields, w.columns.KeyFields), array.Validity{})
	if err != nil {
		return nil, nil, err
	}
	var rows array.Array
	if rows, err = array.NewStruct(w.columns.FileType, a.Len(), folders.Pick(fields, w.columns.FileFields), array.Validity{}); err != nil {
		return nil, nil, err
	}
	order, ends, err := byKey(x, keys)
	if err == nil && len(ends) > 1 {
		rows, err = sorting.Gather(x, rows, order)
	}
	if err != nil {
		return nil, nil, err
	}
	start := 0
	for _, end := range ends {
		key, err := array.ScalarAt(x, keys, int(order[start]))
		if err != nil {
			return nil, nil, err
		}
		if folder, err := folders.Path(key); err == nil {
			groups = append(groups, group{folder, array.Select(rows, array.Range(start, end))})
		} else {
			refused = cmp.Or(refused, fmt.Errorf("rows were left out: %w", err))
		}
		start = end
	}
	return groups, refused, nil
}

// byKey returns the rows with those of each key together, and where those of each end.
func byKey(x *array.Exec, keys *array.Struct) (order []uint32, ends []int, err error) {
	encoded, err := rowkey.Encode(x, keys.Len(), keys.Fields(), nil)
	if err == nil {
		order, err = sorting.Order(x, encoded)
	}
	for i := 1; i <= len(order); i++ {
		if i == len(order) || !bytes.Equal(encoded.At(int(order[i-1])), encoded.At(int(order[i]))) {
			ends = append(ends, i)
		}
	}
	return order, ends, err
}
