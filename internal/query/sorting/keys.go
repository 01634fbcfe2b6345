package sorting

import (
	"cmp"
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/internal/values/rowkey"
)

// Keys checks an order against rows of dt, and returns what computes its keys.
func Keys(order []expr.Ordering, dt dtype.DType, catalog expr.Catalog) (*expr.Projection, error) {
	items := make([]expr.Named, len(order))
	for i, o := range order {
		items[i] = o.Value.As(cmp.Or(o.Value.String(), "the rows"))
	}
	keys, err := expr.Project(items, dt, catalog)
	if err != nil {
		return nil, fmt.Errorf("order: %w", err)
	}
	for _, key := range keys.DType().Fields() {
		if !key.DType.Ordered() {
			return nil, format.Invalidf("cannot order by %s: %s has no order", key.Name, key.DType)
		}
	}
	return keys, nil
}

// Directions returns those of the keys of an order.
func Directions(order []expr.Ordering) []rowkey.Order {
	directions := make([]rowkey.Order, len(order))
	for i, o := range order {
		directions[i] = rowkey.Order{Descending: o.Descending, NullsFirst: o.NullsFirst}
	}
	return directions
}
