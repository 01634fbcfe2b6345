package folders

import (
	"fmt"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
)

// Split is the columns of a table, parted into its keys and those that its files have.
type Split struct {
	KeyType, FileType dtype.DType
	// KeyFields and FileFields are their positions among the table's. With no keys, both are empty.
	KeyFields, FileFields []int
}

// NewSplit checks that the named columns of dt can be keys.
func NewSplit(dt dtype.DType, keys []string) (Split, error) {
	s := Split{KeyType: dtype.Struct(), FileType: dt}
	if len(keys) == 0 {
		return s, nil
	}
	for _, key := range keys {
		i, err := dt.FieldIndex(key)
		switch {
		case err != nil:
			return s, fmt.Errorf("partitions: %w", err)
		case slices.Contains(s.KeyFields, i):
			return s, format.Invalidf("column %q is a partition key twice", key)
		case !canName(dt.Fields()[i].DType):
			return s, format.Invalidf("column %q of type %s cannot name folders", key, dt.Fields()[i].DType)
		}
		s.KeyFields = append(s.KeyFields, i)
	}
	for i := range dt.Fields() {
		if !slices.Contains(s.KeyFields, i) {
			s.FileFields = append(s.FileFields, i)
		}
	}
	if len(s.FileFields) == 0 || dt.Nullable() {
		return s, format.Invalidf("partitioned rows need a column that is not a key, and cannot be null")
	}
	s.KeyType, s.FileType = dtype.Struct(Pick(dt.Fields(), s.KeyFields)...), dtype.Struct(Pick(dt.Fields(), s.FileFields)...)
	return s, nil
}

// Pick returns the items at some positions.
func Pick[T any](all []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = all[position]
	}
	return picked
}

// Manifest returns the file that records the dtypes of the keys.
func (s Split) Manifest() (m Manifest) {
	for _, key := range s.KeyType.Fields() {
		m.Keys = append(m.Keys, Key{key.Name, key.DType.String()})
	}
	return m
}
