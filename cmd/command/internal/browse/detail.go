package browse

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"strings"

	"github.com/vortex/vortex/compat/describe"
	"github.com/vortex/vortex/compat/inspect"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/support/display"
	"github.com/vortex/vortex/reader"
)

// cellDetail returns a whole value. One that is nested, or is JSON, gets a line for each part.
func cellDetail(ctx context.Context, r rows, position int64, column int) ([]string, error) {
	texts, err := r.texts(ctx, []int64{position}, []int{column})
	if err != nil {
		return nil, err
	}
	const longest = 1 << 18
	f, value := r.fields()[column], texts[0][0]
	var indented bytes.Buffer
	if len(value) > longest {
		value = fmt.Sprintf("%s\n\n(the first %d of %d bytes)", value[:longest], longest, len(value))
	} else if json.Indent(&indented, []byte(value), "", "  ") == nil && strings.ContainsAny(value[:1], "[{") {
		value = indented.String()
	}
	return append([]string{fmt.Sprintf("%s: %s, row %d", f.Name, f.DType, position), ""}, strings.Split(value, "\n")...), nil
}

func recordDetail(ctx context.Context, r rows, position int64, _ int) ([]string, error) {
	fields := r.fields()
	all, width := make([]int, len(fields)), 0
	for i, f := range fields {
		all[i], width = i, max(width, display.Width(oneLine(f.Name, widestCell)))
	}
	texts, err := r.texts(ctx, []int64{position}, all)
	if err != nil {
		return nil, err
	}
	const longestValue = 500
	lines := []string{fmt.Sprint("row ", position), ""}
	for i, f := range fields {
		lines = append(lines, display.Pad(oneLine(f.Name, widestCell), width+gap)+oneLine(texts[i][0], longestValue))
	}
	return lines, nil
}

// columnDetail reads the column twice, in the rows that pass the filter: for its statistics, and for the histogram.
func columnDetail(ctx context.Context, r rows, _ int64, column int) ([]string, error) {
	f := r.fields()[column]
	dt, err := r.table.ScanDType(r.options([]int{column})...)
	if err != nil {
		return nil, err
	}
	description, err := describe.Table(ctx, dt, r.scan(ctx, column))
	if err != nil {
		return nil, err
	}
	bars, err := histogram(ctx, description.Columns[0], r.scan(ctx, column))
	if err != nil {
		return nil, err
	}
	lines := strings.Split(description.String(), "\n")
	lines = append(append(lines, bars...), "", "encodings")
	file, ok := r.table.(*reader.File)
	if !ok {
		return append(lines, "Each file has its own; see vortex tree."), nil
	}
	var tree strings.Builder
	var options inspect.TreeOptions
	if file.DType().Kind() == dtype.KindStruct {
		options.Column = f.Name
	}
	if err := inspect.WriteTree(ctx, &tree, file, options); err != nil {
		return nil, err
	}
	return append(lines, strings.Split(strings.TrimSpace(tree.String()), "\n")...), nil
}

// scan yields the batches of one column, each valid until the next.
func (r rows) scan(ctx context.Context, column int) iter.Seq2[array.Array, error] {
	return func(yield func(array.Array, error) bool) {
		for batch, err := range r.table.Scan(ctx, r.options([]int{column}, r.where()...)...) {
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(batch.Array, nil) {
				return
			}
			batch.Release()
		}
	}
}
