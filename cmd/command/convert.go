package command

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/writer"
)

func (a *app) newConvertCommand() *cobra.Command {
	var flags writeFlags
	cmd := &cobra.Command{
		Use:   "convert IN OUT",
		Short: "Convert between Vortex, Parquet, Arrow, CSV, TSV and JSON Lines",
		Long: `Convert a table, in any direction. The extensions name the formats:
.vortex, .vortex-ipc, .parquet, .arrow, .csv, .tsv and .jsonl.

OUT appears whole or not at all, and is never IN.`,
		Example: `  vortex convert flights.csv flights.vortex
  vortex convert flights.vortex flights.parquet
  vortex convert flights.parquet small.vortex --compact
  vortex convert flights.vortex old.vortex --edition core2025.05.0`,
		Args: arguments("IN", "OUT"),
		RunE: a.action(func(cmd *cobra.Command, args []string, p *pluginSet) error {
			return runConvert(cmd, args[0], args[1], &flags, p)
		}),
	}
	flags.addTo(cmd)
	return cmd
}

func runConvert(cmd *cobra.Command, in, out string, flags *writeFlags, p *pluginSet) error {
	options, err := flags.options(p)
	if err != nil {
		return err
	}
	to, err := formatOf(out)
	if err != nil {
		return usageError{err}
	}
	var notes []string
	options.Note = func(note string) { notes = append(notes, note) }
	saveMemory()
	if err := convertFile(cmd.Context(), in, out, to, options, flags.force); err != nil {
		return err
	}
	for _, note := range notes {
		printNote(cmd, note)
	}
	return nil
}

func convertFile(ctx context.Context, in, out string, to convert.Format, options convert.Options, force bool) error {
	output, err := createOutput(ctx, out, in, force)
	if err != nil {
		return err
	}
	defer output.Discard()
	bar := newProgress("converting")
	defer bar.end()
	input, closer, err := openInput(ctx, in, options, bar)
	if err != nil {
		return err
	}
	defer func() { _ = closer.Close() }()
	if err := input.Write(ctx, output, to); err != nil {
		return fmt.Errorf("%s to %s: %w", in, out, err)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return output.Commit()
}

// saveMemory collects garbage sooner than Go does, unless GOGC is set. Most of the heap
// is buffers without pointers, so that costs little.
func saveMemory() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
}

// writeFlags are the flags of convert, which bench write shares.
type writeFlags struct {
	writing           optionsFunc[writer.Option]
	noCompress, force bool
	text              textFlags
}

func (f *writeFlags) addTo(cmd *cobra.Command) {
	f.writing = declare(cmd, writeGroups)
	cmd.Flags().BoolVar(&f.noCompress, "no-compress", false, "write arrays in the form in which they were read")
	cmd.Flags().BoolVarP(&f.force, "force", "f", false, "replace OUT if it exists")
	f.text.addTo(cmd)
}

func (f *writeFlags) options(p *pluginSet) (convert.Options, error) {
	o := convert.Options{Registry: p.registry, Read: p.reading, NoCompress: f.noCompress, WriteText: f.text.write}
	var err error
	if o.ReadText, err = f.text.readOptions(); err != nil {
		return o, err
	}
	o.Write, err = f.writing(p)
	return o, err
}
