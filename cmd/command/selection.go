package command

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/reader"
)

// selectionFlags choose and compute the rows of a command.
type selectionFlags struct {
	groups optionsFunc[reader.ScanOption]
	rows   string
	sample int
	seed   uint64
	// chooses says, once the flags are parsed, that some were given.
	chooses bool
	// expected is the options of the scan, unless some depend on the number of rows.
	expected []reader.ScanOption
}

func (f *selectionFlags) addTo(cmd *cobra.Command) {
	f.groups = declare(cmd, selectionGroups)
	flags := cmd.Flags()
	flags.StringVar(&f.rows, "rows", "", "keep the rows `START:END`, counted from 0, END excluded; --rows=-5: counts from the end")
	flags.IntVar(&f.sample, "sample", 0, "keep `N` rows at random, of those that pass the filter")
	flags.Uint64Var(&f.seed, "seed", 0, "draw the same sample for the same `NUMBER`")
}

// A chooser applies a selection to an input.
type chooser func(context.Context, *convert.Input) (*convert.Input, error)

// parse checks the flags. Those that depend on the number of rows are settled once the input is open.
func (f *selectionFlags) parse(cmd *cobra.Command, p *pluginSet) (chooser, error) {
	options, err := f.groups(p)
	if err != nil {
		return nil, err
	}
	given := cmd.Flags().Changed
	f.chooses = len(options) > 0 || given("rows") || given("sample")
	if !given("rows") && !given("sample") {
		f.expected = options
	}
	start, end, ok := parseRange(f.rows)
	switch {
	case given("rows") && !ok:
		return nil, usagef("--rows takes START:END, with START <= END, not %q", f.rows)
	case f.sample < 0:
		return nil, usagef("--sample cannot be negative")
	case given("seed") && !given("sample"):
		return nil, usagef("--seed goes with --sample")
	case !given("seed"):
		f.seed = rand.Uint64()
	}
	return func(ctx context.Context, input *convert.Input) (_ *convert.Input, err error) {
		if start < 0 || end < 0 || given("sample") {
			if input, err = input.Stored(ctx); err != nil {
				return nil, err
			}
		}
		chosen := slices.Clone(options)
		table, _ := input.Scanner().(reader.Table)
		if given("rows") {
			first := fromEnd(start, table)
			chosen = append(chosen, reader.Rows(first, max(first, fromEnd(end, table))))
		}
		if given("sample") {
			positions, err := reader.Sample(ctx, table, f.sample, f.seed, chosen...)
			if err != nil {
				return nil, err
			}
			chosen = append(chosen, reader.Take(positions...))
		}
		return input.Select(chosen...)
	}, nil
}

// fromEnd counts a negative position from the end of a table.
func fromEnd(position int64, table reader.Table) int64 {
	if position < 0 {
		return max(0, table.NumRows()+position)
	}
	return position
}

// rowAndColumnValues are the flags that stand for one scan option each.
type rowAndColumnValues struct {
	columns, where []string
	take           []string
	limit          int64
}

func rowAndColumnFlags(cmd *cobra.Command) optionsFunc[reader.ScanOption] {
	var f rowAndColumnValues
	flags := cmd.Flags()
	flags.StringSliceVarP(&f.columns, "columns", "c", nil, "keep these `COLUMNS`, in this order, as in a,b or s.field")
	flags.StringArrayVarP(&f.where, "where", "w", nil, "keep the rows that pass a `FILTER`, written as in SQL's WHERE")
	flags.StringSliceVar(&f.take, "take", nil, "keep the rows at these `POSITIONS`, in this order, as in 9,2,2")
	flags.Int64VarP(&f.limit, "limit", "n", 0, "stop after `N` rows")
	standsFor(flags, "columns", "reader.Columns")
	return func(*pluginSet) ([]reader.ScanOption, error) { return f.options(cmd) }
}

func (f *rowAndColumnValues) options(cmd *cobra.Command) (options []reader.ScanOption, err error) {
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
	return start, end, found && startErr == nil && endErr == nil && (start <= end || (start < 0) != (end < 0))
}

func parsePosition(text string, ifEmpty int64) (int64, error) {
	if text = strings.TrimSpace(text); text == "" {
		return ifEmpty, nil
	}
	return strconv.ParseInt(text, 10, 64)
}
