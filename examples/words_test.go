package examples_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/vortex/vortex/examples/words"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/plugins/plugintest"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

func TestWords(t *testing.T) { plugintest.Run(t, words.Plugin()) }

func Example_index() {
	type entry struct {
		Message string `vortex:"message,index=words"`
	}
	entries := make([]entry, 50_000)
	for i := range entries {
		entries[i].Message = fmt.Sprint("request ", i, " done")
	}
	entries[20_000].Message = "the disk is full"

	r := with(words.Plugin())
	var file bytes.Buffer
	w := must(writer.NewRows[entry](ctx, &file, writer.Registry(r)))
	check(w.Write(entries...))
	check(w.Close())

	var report reader.Report
	filter := must(expr.Parse("has_word(message, 'disk')"))
	fmt.Println(must(reader.Collect[entry](ctx, open(file.Bytes(), r), reader.Where(filter), reader.ReportTo(&report))))
	fmt.Println(report.Indexes())
	// Output:
	// [{the disk is full}]
	// [{message example.words 41808}]
}
