package command

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/reader"
)

func (a *app) newCountCommand() *cobra.Command {
	var input inputFlags
	var where []string
	cmd := &cobra.Command{
		Use:   "count IN...",
		Short: "Print the number of rows",
		Long: `Print the number of rows, or of those that pass a filter. IN is as for cat. Of Vortex files
it reads only the footers, and the columns of the filter where statistics leave the answer open.`,
		Example: `  vortex count flights.vortex --where "dep_delay > 60"
  vortex count logs/ --partitions --where "day = '2026-03-01' AND lower(level) = 'error'"`,
		Args: someArguments("IN"),
		RunE: a.action(func(cmd *cobra.Command, args []string, p *pluginSet) error {
			in, err := input.inputs(cmd, args, p)
			if err != nil {
				return err
			}
			if err := in.checkFlags(cmd, ""); err != nil {
				return err
			}
			in.expected = []reader.ScanOption{reader.Select(expr.Call("count").As("n"))}
			for _, text := range where {
				filter, err := expr.Parse(text)
				if err != nil {
					return usageError{err}
				}
				in.expected = append(in.expected, reader.Where(filter))
			}
			return printCount(cmd, in)
		}),
	}
	input.addTo(cmd)
	cmd.Flags().StringArrayVarP(&where, "where", "w", nil, "count the rows that pass the `FILTER`; repeatable")
	return cmd
}

func printCount(cmd *cobra.Command, in *inputs) error {
	input, err := in.openChosen(cmd, func(_ context.Context, input *convert.Input) (*convert.Input, error) {
		return input.Select(in.expected...)
	})
	if err != nil {
		return err
	}
	defer input.Close()
	for a, err := range input.Batches(cmd.Context()) {
		var row scalar.Scalar
		if err == nil {
			row, err = array.ScalarAt(array.NewExec(cmd.Context(), format.Limits{}), a, 0)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", in, err)
		}
		fmt.Fprintln(cmd.OutOrStdout(), row.Items()[0])
	}
	in.printNotes(cmd)
	return nil
}
