package text

import (
	"fmt"
	"slices"
	"sync"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/values/textform"
)

// A type that another process serves costs a call each time, so it prints and parses whole arrays.

// bulkTexts has the texts of such arrays in one batch, for all the pieces of that.
type bulkTexts struct {
	mu    sync.Mutex
	x     *array.Exec
	texts map[*array.Wrapper]*array.Bytes
}

func (b *bulkTexts) of(a *array.Wrapper) (*array.Bytes, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if texts, ok := b.texts[a]; ok {
		return texts, nil
	}
	texts, err := textform.Print(b.x, a)
	if err == nil {
		b.texts[a] = texts
	}
	return texts, err
}

func newBulkTexts(x *array.Exec) *bulkTexts {
	return &bulkTexts{x: x, texts: map[*array.Wrapper]*array.Bytes{}}
}

// gathered returns the dtype that the rows of dt are gathered as, which has text in place of each such type.
func gathered(dt dtype.DType) dtype.DType {
	if _, inBulk := dt.Ext().(array.Parser); inBulk {
		return dtype.UTF8().AsNullable()
	}
	dt, _ = dt.MapChildren(func(child dtype.DType) (dtype.DType, error) { return gathered(child), nil })
	return dt
}

// parseGathered returns gathered rows as dt.
func parseGathered(x *array.Exec, a array.Array, dt dtype.DType) (array.Array, error) {
	parsed, err := parseTexts(x, a, dt)
	if err != nil {
		return nil, err
	}
	return compute.Cast(x, parsed, dt)
}

// parseTexts leaves each type that it parses nullable.
func parseTexts(x *array.Exec, a array.Array, dt dtype.DType) (array.Array, error) {
	if a.DType().Equal(dt) {
		return a, nil
	}
	a, err := array.Canonicalize(x, a, array.All(a))
	if err != nil {
		return nil, err
	}
	switch a := a.(type) {
	case *array.Struct:
		fields, children := slices.Clone(dt.Fields()), slices.Clone(a.Fields())
		for i, f := range fields {
			if children[i], err = parseTexts(x, children[i], f.DType); err != nil {
				return nil, fmt.Errorf("column %q: %w", f.Name, err)
			}
			fields[i].DType = children[i].DType()
		}
		return array.NewStruct(dtype.Struct(fields...).WithNullable(dt.Nullable()), a.Len(), children, a.Validity())
	case *array.List:
		elements, err := parseTexts(x, a.Elements(), dt.Elem())
		if err != nil {
			return nil, err
		}
		return array.NewList(dtype.List(elements.DType()).WithNullable(dt.Nullable()), elements, a.Offsets(), a.Sizes(), a.Validity())
	}
	return textform.Parse(x, dt, a)
}
