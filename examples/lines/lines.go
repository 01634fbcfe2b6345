// Package lines is a whole file format in one file: a table of one column of text, with a row on each line.
package lines

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/registry"
)

// Plugin returns the reader and the writer of files that end in .lines.
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:          "lines",
		FormatReaders: []registry.FormatReader{{Name: "lines", Read: read}},
		FormatWriters: []registry.FormatWriter{{Name: "lines", Write: write}},
	}
}

var table = dtype.Struct(dtype.Field{Name: "line", DType: dtype.UTF8()})

func read(ctx context.Context, in registry.FormatInput) (*registry.Contents, error) {
	file, err := in.Open()
	if err != nil {
		return nil, err
	}
	scanner := bufio.NewScanner(file)
	return &registry.Contents{DType: table, Batches: func(yield func(array.Array, error) bool) {
		for {
			batch, err := readBatch(array.NewExec(ctx, format.Limits{}), scanner)
			if err == nil && batch.Len() == 0 || !yield(batch, err) || err != nil {
				return
			}
		}
	}}, nil
}

func readBatch(x *array.Exec, scanner *bufio.Scanner) (array.Array, error) {
	const batchRows = 8192
	lines := builder.NewCopying(x, dtype.UTF8()).(*builder.Bytes)
	for rows := 0; rows < batchRows && scanner.Scan(); rows++ {
		lines.Append(scanner.Bytes())
	}
	column, err := lines.Finish()
	if err := cmp.Or(scanner.Err(), err); err != nil {
		return nil, format.Invalidf("%w", err)
	}
	return array.NewStruct(table, column.Len(), []array.Array{column}, array.Validity{})
}

func write(ctx context.Context, out registry.FormatOutput, contents *registry.Contents) error {
	if fields := contents.DType.Fields(); len(fields) != 1 || !fields[0].DType.SameValues(dtype.UTF8()) {
		return format.Unsupportedf("lines hold one column of text, not %s", contents.DType)
	}
	w := bufio.NewWriter(out)
	for batch, err := range contents.Batches {
		if err == nil {
			err = writeBatch(array.NewExec(ctx, format.Limits{}), w, batch)
		}
		if err != nil {
			return err
		}
	}
	return w.Flush()
}

func writeBatch(x *array.Exec, w io.Writer, batch array.Array) error {
	defer x.Release()
	decoded, err := array.DecodeAll(x, batch)
	if err != nil {
		return err
	}
	lines := decoded.(*array.Struct).Fields()[0].(*array.Bytes)
	for row := range lines.Len() {
		if !lines.Validity().IsValid(row) || bytes.ContainsAny(lines.At(row), "\r\n") {
			return format.Unsupportedf("a line can neither be null nor hold a line break")
		}
		if _, err := fmt.Fprintf(w, "%s\n", lines.At(row)); err != nil {
			return err
		}
	}
	return nil
}
