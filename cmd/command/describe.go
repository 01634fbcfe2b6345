package command

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/compat/describe"
)

func (a *app) newDescribeCommand() *cobra.Command {
	var input inputFlags
	var selection selectionFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "describe IN...",
		Short: "Show each column's type, nulls, extremes and distinct values",
		Example: `  vortex describe flights.csv
  vortex describe flights.vortex --columns dep_delay --where "origin = 'JFK'" --json`,
		Args: someArguments("IN"),
		RunE: a.action(func(cmd *cobra.Command, args []string, p *pluginSet) error {
			in, err := input.inputs(cmd, args, p)
			if err != nil {
				return err
			}
			if err := in.checkFlags(cmd, ""); err != nil {
				return err
			}
			choose, err := selection.parse(cmd, p)
			if err != nil {
				return err
			}
			description, err := in.describe(cmd, choose)
			if err != nil {
				return err
			}
			defer in.printNotes(cmd)
			if asJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(description)
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), description)
			return err
		}),
	}
	input.addTo(cmd)
	selection.addTo(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one line of JSON")
	return cmd
}

func (in *inputs) describe(cmd *cobra.Command, choose chooser) (*describe.Description, error) {
	saveMemory()
	rows, err := in.openChosen(cmd, choose)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	defer in.meter.showProgress("describing")()
	description, err := describe.Table(cmd.Context(), rows.DType(), rows.Batches(cmd.Context()))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in, err)
	}
	return description, nil
}
