package inspect_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/vortex/vortex/compat/inspect"
	"github.com/vortex/vortex/reader"
)

func ExampleSummarize() {
	file, err := reader.Open("../../fixtures/rust-0.97.0/maps.vortex")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = file.Close() }()

	summary, err := inspect.Summarize(context.Background(), file)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println("needs", summary.Edition, "and release", summary.OldestReader)
	for _, column := range summary.Columns {
		fmt.Printf("%s takes %.0f%%\n", column.Name, 100*column.Share)
	}
	// Output:
	// needs core2026.08.3 and release 0.85
	// counts takes 21%
	// key takes 70%
}

func ExampleWriteTree() {
	file, err := reader.Open("../../fixtures/rust-0.97.0/numbers.vortex")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = file.Close() }()

	if err := inspect.WriteTree(context.Background(), os.Stdout, file, inspect.TreeOptions{Column: "id"}); err != nil {
		fmt.Println(err)
	}
	// Output:
	// vortex.struct  struct<9 fields>  8,500 rows  488 B
	// └─ id: vortex.zoned  i64?  8,500 rows  488 B
	//    ├─ data: vortex.flat  i64?  8,500 rows  108 B
	//    │  └─ sequence [vortex.sequence]  i64?  8,500 rows  9 B
	//    └─ zones: vortex.flat  2 rows  380 B
}
