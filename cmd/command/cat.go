package command

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/compat/text"
	"github.com/vortex/vortex/reader"
)

type catFlags struct {
	selection optionsFunc[reader.ScanOption]
	format    string
	stats     bool
	text      text.WriteOptions
}

var catFormats = map[string]convert.Format{
	"table": convert.Table, "csv": convert.CSV, "tsv": convert.TSV, "jsonl": convert.JSONLines, "arrow": convert.ArrowStream,
}

func (a *app) newCatCommand() *cobra.Command {
	var flags catFlags
	cmd := &cobra.Command{
		Use:   "cat FILE",
		Short: "Print the rows of a Vortex file or stream",
		Long: `Print the rows of a Vortex file or stream.

--rows and --take count rows of the file. --where applies after them, and --limit last.`,
		Example: `  vortex cat flights.vortex --limit 10
  vortex cat flights.vortex --columns carrier,dep_delay --where "origin = 'JFK' AND dep_delay > 60"
  vortex cat flights.vortex --take 9,2,2 --format jsonl`,
		Args: arguments("FILE"),
		RunE: a.action(func(cmd *cobra.Command, args []string, p *pluginSet) error { return runCat(cmd, args[0], &flags, p) }),
	}
	flags.selection = declare(cmd, selectionGroups)
	cmd.Flags().StringVar(&flags.format, "format", "table", "print as `FORMAT`: table, csv, tsv, jsonl, or arrow for an Arrow IPC stream")
	cmd.Flags().BoolVar(&flags.stats, "stats", false, "end standard error with a JSON line of rows, bytes and reads")
	addTextWriteFlags(cmd, &flags.text)
	completeFlag(cmd, "format", slices.Sorted(maps.Keys(catFormats))...)
	return cmd
}

func runCat(cmd *cobra.Command, location string, flags *catFlags, p *pluginSet) error {
	to, ok := catFormats[flags.format]
	if !ok {
		return usagef("--format is table, csv, tsv, jsonl or arrow, not %q", flags.format)
	}
	selection, err := flags.selection(p)
	if err != nil {
		return err
	}
	saveMemory()
	t, err := openTable(cmd.Context(), location, p.reading...)
	if err != nil {
		return err
	}
	defer func() { _ = t.Close() }()
	var report reader.Report
	options := convert.Options{Registry: p.registry, WriteText: flags.text}
	input, err := convert.FromScan(t.Scanner, options, append(selection, reader.ReportTo(&report))...)
	if err == nil {
		err = input.Write(cmd.Context(), cmd.OutOrStdout(), to)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", location, err)
	}
	if !flags.stats {
		return nil
	}
	usage := t.usage()
	return json.NewEncoder(cmd.ErrOrStderr()).Encode(struct {
		Rows         int64 `json:"rows"`
		BytesRead    int64 `json:"bytes_read"`
		Reads        int64 `json:"reads"`
		ZonesSkipped int64 `json:"zones_skipped"`
		RowsSkipped  int64 `json:"rows_skipped"`
	}{report.Rows, usage.Bytes, usage.Reads, report.ZonesSkipped, report.RowsSkipped})
}
