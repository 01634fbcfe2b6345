package folder

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/query/folders"
	"github.com/vortex/vortex/internal/query/sorting"
	"github.com/vortex/vortex/internal/values/rowkey"
)

// splitter sorts rows by their keys.
type splitter struct {
	// dt is that of the rows, keyType the struct of their keys, and fileType that of the rest.
	dt, keyType, fileType dtype.DType
	keyFields, fileFields []int
}

func newSplitter(dt dtype.DType, keys []string) (s splitter, err error) {
	if s = (splitter{dt: dt, keyType: dtype.Struct(), fileType: dt}); len(keys) == 0 {
		return s, nil
	}
	for _, key := range keys {
		i, err := dt.FieldIndex(key)
		switch {
		case err != nil:
			return s, fmt.Errorf("partitions: %w", err)
		case slices.Contains(s.keyFields, i):
			return s, format.Invalidf("column %q is a partition key twice", key)
		case !folders.CanName(dt.Fields()[i].DType):
			return s, format.Invalidf("column %q of type %s cannot name folders", key, dt.Fields()[i].DType)
		}
		s.keyFields = append(s.keyFields, i)
	}
	for i := range dt.Fields() {
		if !slices.Contains(s.keyFields, i) {
			s.fileFields = append(s.fileFields, i)
		}
	}
	if len(s.fileFields) == 0 || dt.Nullable() {
		return s, format.Invalidf("partitioned rows need a column that is not a key, and cannot be null")
	}
	s.keyType, s.fileType = dtype.Struct(pick(dt.Fields(), s.keyFields)...), dtype.Struct(pick(dt.Fields(), s.fileFields)...)
	return s, nil
}

func pick[T any](all []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = all[position]
	}
	return picked
}

// group is rows of one partition, without their keys.
type group struct {
	// folder is empty, or ends in a slash.
	folder string
	rows   array.Array
}

// split groups decoded rows, keeping their order. It refuses those whose folder cannot be named.
func (s splitter) split(x *array.Exec, a array.Array) (groups []group, refused, err error) {
	if len(s.keyFields) == 0 {
		return []group{{"", a}}, nil, nil
	}
	fields := a.(*array.Struct).Fields()
	keys, err := array.NewStruct(s.keyType, a.Len(), pick(fields, s.keyFields), array.Validity{})
	if err != nil {
		return nil, nil, err
	}
	var rows array.Array
	if rows, err = array.NewStruct(s.fileType, a.Len(), pick(fields, s.fileFields), array.Validity{}); err != nil {
		return nil, nil, err
	}
	order, ends, err := byKey(x, keys)
	if err == nil && len(ends) > 1 {
		rows, err = compute.Take(x, rows, array.FromSlice(order))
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
		if folder, err := folderOf(key); err == nil {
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

// folderOf returns the folders that a struct of keys names.
func folderOf(keys scalar.Scalar) (folder string, err error) {
	const longestName = 255
	for i, f := range keys.DType().Fields() {
		name := folders.Name(f.Name, keys.Items()[i])
		if len(name) > longestName {
			return "", format.Invalidf("the folder %.60s… would have a name of more than %d bytes", name, longestName)
		}
		folder += name + "/"
	}
	return folder, nil
}
