package parquet_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/vortex/vortex/compat/parquet"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx := context.Background()
	var original, converted, back bytes.Buffer
	table, err := array.Table(array.Child{Name: "id", Array: array.FromSlice([]int32{7, 8, 9})})
	check(err)
	w, err := writer.New(ctx, &original, table.DType())
	check(err)
	check(w.Write(table))
	check(w.Close())

	file, err := reader.New(ctx, reader.Bytes(original.Bytes()))
	check(err)
	check(parquet.FromVortex(ctx, &converted, file))
	check(parquet.ToVortex(ctx, &back, bytes.NewReader(converted.Bytes()), int64(converted.Len())))

	file, err = reader.New(ctx, reader.Bytes(back.Bytes()))
	check(err)
	fmt.Println(file.NumRows(), "rows of", file.DType())
	// Output: 3 rows of struct<id: i32>
}
