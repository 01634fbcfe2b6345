package dataset_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/reader/dataset"
	"github.com/vortex/vortex/writer"
)

func ExampleOpen() {
	type Before struct{ Year int16 }
	type Sale struct {
		Year int16
		Shop *string
	}
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "sales")
	if err == nil {
		defer func() { _ = os.RemoveAll(folder) }()
		err = errors.Join(
			writer.Save(ctx, folder+"/2022.vortex", []Before{{2022}}),
			writer.Save(ctx, folder+"/2023.vortex", []Before{{2023}}),
			writer.Save(ctx, folder+"/2024.vortex", []Sale{{2024, new("Oslo")}}))
	}
	if err != nil {
		log.Panic(err)
	}

	table, err := dataset.Open(ctx, dataset.Disk{}, folder+"/20*.vortex")
	if err != nil {
		log.Panic(err)
	}
	var report reader.Report
	sales, err := reader.Collect[Sale](ctx, table, reader.Where(expr.Col("Year").Gt(2022)), reader.ReportTo(&report))
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(sales[0].Shop, *sales[1].Shop, "files skipped:", report.FilesSkipped)
	// Output: <nil> Oslo files skipped: 1
}
