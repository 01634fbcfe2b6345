package command

import (
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/reader"
)

// selectionFlags choose columns and rows.
type selectionFlags struct {
	columns, where []string
	rows           string
	take           []string
	limit          int64
}

func rowAndColumnFlags(cmd *cobra.Command) optionsFunc[reader.ScanOption] {
	var f selectionFlags
	flags := cmd.Flags()
	flags.StringSliceVarP(&f.columns, "columns", "c", nil, "keep these `COLUMNS`, in this order, as in a,b or s.field")
	flags.StringArrayVarP(&f.where, "where", "w", nil, "keep the rows that pass a `FILTER`, written as in SQL's WHERE")
	flags.StringVar(&f.rows, "rows", "", "keep the rows `START:END`, counted from 0, END excluded")
	flags.StringSliceVar(&f.take, "take", nil, "keep the rows at these `POSITIONS`, in this order, as in 9,2,2")
	flags.Int64VarP(&f.limit, "limit", "n", 0, "stop after `N` rows")
	return func(*pluginSet) ([]reader.ScanOption, error) { return f.options(cmd) }
}

func (f *selectionFlags) options(cmd *cobra.Command) (options []reader.ScanOption, err error) {
	given := cmd.Flags().Changed
	if given("columns") {
		options = append(options, reader.Columns(f.columns...))
	}
	for _, text := range f.where {
		condition, err := expr.Parse(text)
		if err != nil {
			return nil, usagef("--where: %w", err)
		}
		options = append(options, reader.Where(condition))
	}
	if given("rows") {
		start, end, ok := parseRange(f.rows)
		if !ok {
			return nil, usagef("--rows takes START:END, with 0 <= START <= END, not %q", f.rows)
		}
		options = append(options, reader.Rows(start, end))
	}
	if given("take") {
		positions := make([]int64, len(f.take))
		for i, text := range f.take {
			if positions[i], err = parsePosition(text, -1); err != nil || positions[i] < 0 {
				return nil, usagef("--take takes row numbers from 0, not %q", text)
			}
		}
		options = append(options, reader.Take(positions...))
	}
	if given("limit") {
		if f.limit < 0 {
			return nil, usagef("--limit cannot be negative")
		}
		options = append(options, reader.Limit(f.limit))
	}
	return options, nil
}

// parseRange reads START:END, of which either may be left out.
func parseRange(text string) (start, end int64, ok bool) {
	first, second, found := strings.Cut(text, ":")
	start, startErr := parsePosition(first, 0)
	end, endErr := parsePosition(second, math.MaxInt64)
	return start, end, found && startErr == nil && endErr == nil && 0 <= start && start <= end
}

func parsePosition(text string, ifEmpty int64) (int64, error) {
	if text = strings.TrimSpace(text); text == "" {
		return ifEmpty, nil
	}
	return strconv.ParseInt(text, 10, 64)
}
