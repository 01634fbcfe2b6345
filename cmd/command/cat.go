package command

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/reader"
)

type catFlags struct {
	input     inputFlags
	selection selectionFlags
	format    string
	stats     bool
}

func (a *app) newCatCommand() *cobra.Command {
	var flags catFlags
	cmd := &cobra.Command{
		Use:   "cat IN...",
		Short: "Print the rows of files of any format",
		Long: `Print the rows of files of any format. IN is a file, a URL, a folder, a glob, or - for
standard input. Several are one table.

--rows and --take count rows of the input. --where applies after them, then --sample, --group-by,
--select and --order-by, and --limit last.`,
		Example: `  vortex cat flights.vortex --limit 10
  vortex cat flights.vortex --columns carrier,dep_delay --where "origin = 'JFK' AND dep_delay > 60"
  vortex cat flights.vortex --select "origin, avg(dep_delay) AS late" --group-by origin --order-by "late DESC"
  vortex cat flights.parquet --take 9,2,2 --format jsonl
  vortex cat 'logs/*.jsonl.gz' --rows=-5:`,
		Args: someArguments("IN"),
		RunE: a.action(func(cmd *cobra.Command, args []string, p *pluginSet) error { return runCat(cmd, args, &flags, p) }),
	}
	flags.input.addTo(cmd)
	flags.selection.addTo(cmd)
	flags.input.text.addOutputTo(cmd)
	cmd.Flags().StringVar(&flags.format, "format", "table", "print as `FORMAT`: table, record, csv, tsv, jsonl, json, arrow for an Arrow IPC stream, or any other")
	cmd.Flags().BoolVar(&flags.stats, "stats", false, "end standard error with a JSON line of rows, bytes and reads")
	completeFlag(cmd, "format", append(convert.Options{}.FormatNames(), string(convert.Table), string(convert.Record))...)
	return cmd
}

func runCat(cmd *cobra.Command, locations []string, flags *catFlags, p *pluginSet) error {
	in, err := flags.input.inputs(cmd, locations, p)
	if err != nil {
		return err
	}
	in.options.Decrypt = true // showing values is what the keys were given for
	to, err := in.options.ParseFormat(flags.format)
	if err != nil {
		return usagef("--format: %w", err)
	}
	if to == convert.Arrow {
		to = convert.ArrowStream
	}
	if err := in.checkFlags(cmd, to); err != nil {
		return err
	}
	choose, err := flags.selection.parse(cmd, p)
	if err != nil {
		return err
	}
	width, height := screenSize()
	in.options.WriteText.Width = width
	in.expected = flags.selection.expected
	saveMemory()
	input, err := in.openChosen(cmd, choose)
	if err != nil {
		return err
	}
	defer input.Close()
	if height == 0 {
		in.printNotes(cmd) // a closed pipe may end the command at any row
	}
	var report reader.Report
	if input, err = input.Select(reader.ReportTo(&report)); err != nil {
		return err
	}
	end := in.showProgressBeside(standardStream, "printing")
	if forPeople := to == convert.Table || to == convert.Record; forPeople && height > 0 && !cmd.Flags().Changed("limit") {
		err = in.printScreenful(cmd.Context(), cmd.OutOrStdout(), input, to, screenful(input, to, height))
	} else {
		err = input.Write(cmd.Context(), cmd.OutOrStdout(), to)
	}
	end()
	if err != nil {
		return fmt.Errorf("%s: %w", in, err)
	}
	in.printNotes(cmd)
	if !flags.stats {
		return nil
	}
	return printStats(cmd, report, &in.meter)
}

// openChosen opens the inputs and applies the selection. Text is read through for its types, which may take long.
func (in *inputs) openChosen(cmd *cobra.Command, choose chooser) (*convert.Input, error) {
	end := in.meter.showProgress("reading")
	defer end()
	input, err := in.open(cmd.Context())
	if err != nil {
		return nil, err
	}
	chosen, err := choose(cmd.Context(), input)
	if err != nil {
		input.Close()
		return nil, fmt.Errorf("%s: %w", in, in.suggestKeys(err))
	}
	return chosen, nil
}

// showProgressBeside is [meter.showProgress], unless the bar would mix with the output at a location.
func (in *inputs) showProgressBeside(out, label string) (end func()) {
	if out == standardStream && !isRegular(os.Stdout) {
		return func() {}
	}
	return in.meter.showProgress(label)
}

func isRegular(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

func printStats(cmd *cobra.Command, report reader.Report, m *meter) error {
	return json.NewEncoder(cmd.ErrOrStderr()).Encode(struct {
		Rows         int64             `json:"rows"`
		BytesRead    int64             `json:"bytes_read"`
		Reads        int64             `json:"reads"`
		ZonesSkipped int64             `json:"zones_skipped"`
		RowsSkipped  int64             `json:"rows_skipped"`
		Indexes      []reader.IndexUse `json:"indexes,omitempty"`
	}{report.Rows, m.bytes.Load(), m.reads.Load(), report.ZonesSkipped, report.RowsSkipped, report.Indexes()})
}
