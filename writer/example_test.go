package writer_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"time"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/writer"
)

func ExampleNewRows() {
	ctx, out := context.Background(), io.Discard

	type Order struct {
		ID     [16]byte       `vortex:"id,uuid"`
		Placed time.Time      `vortex:"placed,ms"`
		Total  scalar.Decimal `vortex:"total,decimal(9,2)"`
		Note   *string        `vortex:"note,scheme=fsst"`
		Tags   []string       `vortex:"tags"`
	}
	w, err := writer.NewRows[Order](ctx, out, writer.Compact())
	if err != nil {
		log.Fatal(err)
	}
	defer w.Abort()
	if err := w.Write(Order{Placed: time.Unix(0, 0), Total: scalar.NewDecimal(1999, 2)}); err != nil {
		log.Print(err)
	}
	fmt.Println(w.DType(), w.Close())
	// Output: struct<id: uuid, placed: timestamp[ms, UTC], total: decimal(9,2), note: utf8?, tags: list<utf8>?> <nil>
}

func ExampleNew() {
	ctx, out := context.Background(), io.Discard

	names, _ := writer.Column(ctx, []string{"ash", "elm"})
	table, _ := array.Table(
		array.Child{Name: "name", Array: names},
		array.Child{Name: "height", Array: array.FromSlice([]float32{21.5, 30})},
	)
	w, err := writer.New(ctx, out, table.DType(), writer.Editions("core2025.05.0"))
	if err != nil {
		log.Fatal(err)
	}
	// A failure is remembered, so checking Close is enough.
	_ = w.Write(table)
	_ = w.SetMetadata("source", []byte("survey"))
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	for _, c := range w.Summary().Columns {
		fmt.Println(c.Name, c.Stats.Min, c.Stats.Max)
	}
	// Output:
	// name "ash" "elm"
	// height 21.5 30
}
