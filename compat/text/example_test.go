package text_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/vortex/vortex/compat/text"
)

func Example() {
	ctx := context.Background()
	input := strings.NewReader("zip;day;price\n02134;31.01.2024;1.234,5\n10001;01.02.2024;NA\n")

	rows, err := text.NewReader(ctx, input, text.CSV, text.ReadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	out, err := text.NewWriter(ctx, os.Stdout, text.JSONLines, rows.DType(), text.WriteOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for batch, err := range rows.Batches(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		if err := out.Write(batch); err != nil {
			log.Fatal(err)
		}
	}
	if err := out.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"zip":"02134","day":"2024-01-31","price":1234.5}
	// {"zip":"10001","day":"2024-02-01","price":null}
}

func ExampleParseSchema() {
	schema, err := text.ParseSchema("price: decimal(9,2)")
	if err != nil {
		log.Fatal(err)
	}
	input := strings.NewReader("day,price\n03/04/2024,1.5\n")
	rows, err := text.NewReader(context.Background(), input, text.CSV, text.ReadOptions{Schema: schema, DateOrder: text.DayFirst})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rows.DType())
	// Output: struct<day: date[days]?, price: decimal(9,2)>
}
