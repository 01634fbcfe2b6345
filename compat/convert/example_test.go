package convert_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/reader"
)

func ExampleFile() {
	folder, err := os.MkdirTemp("", "convert")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	in, out := "../../fixtures/demo/flights.csv", filepath.Join(folder, "flights.vortex")

	if err := convert.File(context.Background(), in, out, convert.Options{}); err != nil {
		fmt.Println(err)
		return
	}

	destinations, err := reader.Load[struct {
		Dest string `vortex:"dest"`
	}](context.Background(), out, reader.Limit(2))
	fmt.Println(destinations, err)
	// Output: [{IAH} {LAX}] <nil>
}

func ExampleOpen() {
	ctx := context.Background()
	source := reader.Bytes([]byte("city,people\nOslo,717710\nBergen,NA\n"))
	input, err := convert.Open(ctx, source, convert.CSV, convert.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := input.Write(ctx, os.Stdout, convert.Table); err != nil {
		log.Fatal(err)
	}
	// Output:
	// city    people
	// ------  ------
	// Oslo    717710
	// Bergen    null
}

func ExampleFromScan() {
	file, err := reader.Open("../../fixtures/rust-0.97.0/typed.vortex")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = file.Close() }()

	input, err := convert.FromScan(file, convert.Options{}, reader.Columns("day", "money"), reader.Limit(2))
	if err == nil {
		err = input.Write(context.Background(), os.Stdout, convert.CSV)
	}
	if err != nil {
		fmt.Println(err)
	}
	// Output:
	// day,money
	// 2022-01-08,94.65
	// 2022-01-08,69.60
}
