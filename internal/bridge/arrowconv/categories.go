package arrowconv

import (
	"bytes"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
)

// Categories are the bytes of each value in a dictionary of text, binary or numbers.
// They keep what the rows do not say: the dictionary's order, and its unused values.
type Categories [][]byte

// maxCategoryBytes bounds the dictionaries that [Exporter.Seed] records.
const maxCategoryBytes = 1 << 20

// categoriesOf returns a copy of the dictionary of a column of dt, or nil if it has
// none, or one of another kind, or one above maxCategoryBytes.
func categoriesOf(x *array.Exec, column arrow.Array, dt dtype.DType) Categories {
	encoded, ok := column.(*arrowarray.Dictionary)
	if !ok || column.Len() == 0 || !hasCategories(dt) || encoded.Dictionary().Len() > maxCategoryBytes/perCategory {
		return nil
	}
	values, err := Import(x, encoded.Dictionary(), dt.AsNullable())
	if err != nil {
		return nil // importing the column reports it
	}
	k, err := newKeyed(x, values)
	if err != nil {
		return nil
	}
	var categories Categories
	size := 0
	for row := range k.validity.Rows(k.Len()).All() {
		if size += perCategory + len(k.key(row)); size > maxCategoryBytes {
			return nil
		}
		categories = append(categories, append([]byte{}, k.key(row)...))
	}
	return categories
}

// perCategory is what each value counts for besides its bytes.
const perCategory = 16

func hasCategories(dt dtype.DType) bool { return dt.IsBytes() || dt.Kind() == dtype.KindPrimitive }

// array returns the categories as values of dt, if they are such.
func (c Categories) array(x *array.Exec, dt dtype.DType) (array.Array, bool) {
	if len(c) == 0 || !hasCategories(dt) {
		return nil, false
	}
	data := bytes.Join(c, nil)
	if !dt.IsBytes() {
		a, err := array.NewFixed(dt, data, array.Validity{})
		return a, err == nil && !slices.ContainsFunc(c, func(value []byte) bool { return len(value) != dt.Width() })
	}
	offsets := make([]uint32, len(c)+1)
	for i, value := range c {
		offsets[i+1] = offsets[i] + uint32(len(value))
	}
	a, err := array.NewBytes(x, dt, data, offsets, array.Validity{})
	return a, err == nil
}
