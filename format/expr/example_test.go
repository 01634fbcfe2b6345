package expr_test

import (
	"context"
	"fmt"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
)

func Example() {
	fmt.Println(expr.And(expr.Col("year").Ge(2020), expr.Not(expr.Col("trip", "to").In("JFK", "it's"))))
	fmt.Println(expr.Or(expr.Col("seats").Ne(0), expr.Col("crew").IsNotNull()))
	// Output:
	// (year >= 2020) AND (NOT (trip.to IN ('JFK', 'it''s')))
	// (seats != 0) OR (NOT (crew IS NULL))
}

func ExampleBind() {
	table, _ := array.Table(array.Child{Name: "year", Array: array.FromSlice([]int16{2019, 2024, 2021})})
	filter, _ := expr.Bind(expr.Col("year").Ge(2020), table.DType())
	rows, _ := filter.Apply(array.NewExec(context.Background(), format.Limits{}), table)
	fmt.Println(slices.Collect(rows.All()))

	_, err := expr.Bind(expr.Col("yeer").Ge(2020), table.DType())
	fmt.Println(err)
	// Output:
	// [1 2]
	// filter: no column "yeer"; did you mean "year"?
}
