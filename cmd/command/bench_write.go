//go:build !lite

package command

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/spf13/cobra"

	"github.com/vortex/vortex/compat/convert"
)

func (a *app) newBenchWriteCommand() *cobra.Command {
	var bench benchFlags
	var input inputFlags
	var flags writeFlags
	cmd := &cobra.Command{
		Use:   "write IN",
		Short: "Time writing a Vortex file from Arrow batches in memory",
		Long: `Load IN, of any format, as Arrow batches, and time writing them as a Vortex file.
The file goes to /dev/shm, or else the temporary folder, and is not synced.`,
		Example: `  vortex bench write flights.parquet
  vortex bench write flights.parquet --compact --runs 3`,
		Args: arguments("IN"),
		RunE: a.action(func(cmd *cobra.Command, args []string, p *pluginSet) error {
			in, err := input.inputs(cmd, args, p)
			if err != nil {
				return err
			}
			if err := flags.apply(&in.options, p); err != nil {
				return err
			}
			loaded, err := load(cmd.Context(), in)
			if err != nil {
				return err
			}
			folder, err := memoryFolder()
			if err != nil {
				return err
			}
			defer func() { _ = os.RemoveAll(folder) }()
			path := filepath.Join(folder, "out.vortex")
			return bench.measure(cmd,
				func(result *benchResult) error { return loaded.write(cmd.Context(), path, in.options, result) },
				func() error { return os.RemoveAll(path) })
		}),
	}
	input.addTo(cmd)
	input.text.addOutputTo(cmd)
	flags.addTo(cmd)
	bench.addTo(cmd)
	return cmd
}

func memoryFolder() (string, error) {
	const pattern = "vortex-bench-"
	if folder, err := os.MkdirTemp("/dev/shm", pattern); err == nil {
		return folder, nil
	}
	return os.MkdirTemp("", pattern)
}

// loadedTable is a table as Arrow batches in memory.
type loadedTable struct {
	schema  *arrow.Schema
	batches []arrow.RecordBatch
	rows    int64
}

func load(ctx context.Context, in *inputs) (*loadedTable, error) {
	input, err := in.open(ctx)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	records, err := input.Records(ctx)
	if err != nil {
		return nil, err
	}
	defer records.Release()
	t := &loadedTable{schema: records.Schema()}
	for records.Next() {
		batch := records.RecordBatch()
		batch.Retain()
		t.batches, t.rows = append(t.batches, batch), t.rows+batch.NumRows()
	}
	return t, records.Err()
}

func (t *loadedTable) write(ctx context.Context, path string, options convert.Options, result *benchResult) (err error) {
	records, err := arrowarray.NewRecordReader(t.schema, t.batches)
	if err != nil {
		return err
	}
	input, err := convert.FromRecords(records, options)
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := input.Write(ctx, file, convert.Vortex); err != nil {
		return err
	}
	result.Rows = t.rows
	result.Bytes, err = file.Seek(0, io.SeekCurrent)
	return err
}
