package arrow_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	vxarrow "github.com/vortex/vortex/compat/arrow"
	"github.com/vortex/vortex/format"
	vxarray "github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/reader"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx := context.Background()
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int64},
		{Name: "city", Type: arrow.BinaryTypes.LargeString},
	}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema,
		strings.NewReader(`[{"id": 1, "city": "Oslo"}, {"id": 2, "city": "Lima"}]`))
	check(err)

	var data bytes.Buffer
	w, err := vxarrow.NewWriter(ctx, &data, schema)
	check(err)
	check(w.Write(record))
	check(w.Close())

	file, err := reader.New(ctx, reader.Bytes(data.Bytes()))
	check(err)
	records, err := vxarrow.Scan(ctx, file, vxarrow.Select(reader.Columns("city")))
	check(err)
	defer records.Release()
	for records.Next() {
		city := records.RecordBatch().Column(0)
		fmt.Println(city.DataType(), city)
	}
	check(records.Err())
	// Output: large_utf8 ["Oslo" "Lima"]
}

func ExampleToArray() {
	x := vxarray.NewExec(context.Background(), format.Limits{})
	numbers := vxarray.FromSlice([]int32{1, 2, 3})
	field, err := vxarrow.ToField("n", numbers.DType())
	check(err)
	exported, err := vxarrow.ToArray(x, numbers, field.Type)
	check(err)
	fmt.Println(exported)

	dt, err := vxarrow.FromField(nil, field)
	check(err)
	imported, err := vxarrow.FromArray(x, exported, dt)
	check(err)
	fmt.Println(imported.DType(), imported.Len())
	// Output:
	// [1 2 3]
	// i32 3
}
