//go:build !lite

package command

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	vxarrow "github.com/vortex/vortex/compat/arrow"
	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/reader"
)

type benchScanFlags struct {
	bench                     benchFlags
	selection                 selectionFlags
	mmap, noVerify, noRecycle bool
}

func (a *app) newBenchScanCommand() *cobra.Command {
	var flags benchScanFlags
	cmd := &cobra.Command{
		Use:   "scan FILE",
		Short: "Time opening a file and decoding it to Arrow",
		Example: `  vortex bench scan flights.vortex
  vortex bench scan flights.vortex --columns dest --where "dep_delay > 60" --runs 20`,
		Args: arguments("FILE"),
		RunE: a.action(func(cmd *cobra.Command, args []string, p *pluginSet) error {
			choose, err := flags.selection.parse(cmd, p)
			if err != nil {
				return err
			}
			return flags.bench.measure(cmd, func(result *benchResult) error {
				return flags.scan(cmd.Context(), args[0], choose, p, result)
			}, func() error { return nil })
		}),
	}
	flags.selection.addTo(cmd)
	flags.bench.addTo(cmd)
	cmd.Flags().BoolVar(&flags.mmap, "mmap", false, "map FILE, a local file, into memory")
	cmd.Flags().BoolVar(&flags.noVerify, "no-verify", false, "skip the checksums")
	cmd.Flags().BoolVar(&flags.noRecycle, "no-recycle", false, "leave the memory of each batch to the garbage collector, as a program does by default")
	return cmd
}

func (f *benchScanFlags) open(ctx context.Context, location string, p *pluginSet) (*table, error) {
	options := slices.Clone(p.reading)
	if f.noVerify {
		options = append(options, reader.SkipChecksums())
	}
	if !f.mmap {
		return openTable(ctx, location, options...)
	}
	file, err := reader.Open(location, append(options, reader.Mapped())...)
	return &table{Scanner: file, close: func() { _ = file.Close() }}, err
}

func (f *benchScanFlags) scan(ctx context.Context, location string, choose chooser, p *pluginSet, result *benchResult) error {
	t, err := f.open(ctx, location, p)
	if err != nil {
		return err
	}
	defer func() { _ = t.Close() }()
	input, err := convert.FromScan(t.Scanner, convert.Options{Registry: p.registry})
	if err == nil {
		defer input.Close()
		input, err = choose(ctx, input)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", location, err)
	}
	options := []vxarrow.ScanOption{vxarrow.PlainTypes()}
	if !f.noRecycle {
		options = append(options, vxarrow.Recycle())
	}
	records, err := input.Records(ctx, options...)
	if err != nil {
		return fmt.Errorf("%s: %w", location, err)
	}
	defer records.Release()
	for records.Next() {
		result.Rows += records.RecordBatch().NumRows()
	}
	if err := records.Err(); err != nil {
		return fmt.Errorf("%s: %w", location, err)
	}
	return nil
}
