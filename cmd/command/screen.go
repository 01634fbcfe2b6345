package command

import (
	"context"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
)

// screenSize returns the columns and lines of standard output, or zeros if it is no terminal.
func screenSize() (width, height int) {
	width, height, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil {
		return 0, 0
	}
	return width, height
}

// screenful returns how many rows leave room for a header, two notes and the prompt.
func screenful(input *convert.Input, to convert.Format, height int) int {
	const otherLines = 6
	if to == convert.Record {
		return max(1, (height-otherLines)/(1+len(input.DType().Fields())))
	}
	return max(1, height-otherLines)
}

// printScreenful prints the first rows of the input, and a note if there are more.
func (in *inputs) printScreenful(ctx context.Context, w io.Writer, input *convert.Input, to convert.Format, rows int) error {
	input, err := input.Select(reader.Limit(int64(rows) + 1))
	if err != nil {
		return err
	}
	first := func(yield func(array.Array, error) bool) {
		left := rows
		for a, err := range input.Batches(ctx) {
			if err == nil && a.Len() > left {
				a = array.Select(a, array.Range(0, left))
				in.options.Note(fmt.Sprintf("only %d rows are shown; for more, use --limit N or vortex browse", rows))
			}
			if !yield(a, err) || err != nil {
				return
			}
			left -= a.Len()
		}
	}
	return convert.FromContents(&registry.Contents{DType: input.DType(), Batches: first}, in.options).Write(ctx, w, to)
}
