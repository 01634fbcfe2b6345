package builder_test

import (
	"context"
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
)

func Example() {
	x := array.NewExec(context.Background(), format.Limits{})
	lists := builder.New(x, dtype.List(dtype.I32.DType()).AsNullable()).(*builder.List)

	lists.Elements().(*builder.Primitive[int32]).AppendSlice([]int32{1, 2})
	lists.EndList()
	_ = lists.AppendNulls(1)
	_ = lists.AppendList(array.FromSlice([]int32{3}))

	a, _ := lists.Finish()
	fmt.Println(array.Scalars(x, a))
	// Output: [[1, 2] null [3]] <nil>
}
