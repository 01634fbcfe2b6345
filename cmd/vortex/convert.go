package main

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/support/display"
	"github.com/vortex/vortex/writer"
)

func newConvertCommand() *cobra.Command {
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
		RunE: action(func(cmd *cobra.Command, args []string, p *pluginSet) error {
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
		fmt.Fprintln(cmd.ErrOrStderr(), "vortex: note:", display.Escape(note))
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
	editions, encodings                     []string
	compact, noCompress, noChecksums, force bool
	text                                    textFlags
}

func (f *writeFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.editions, "edition", nil, "enable an `EDITION`, or a family's newest; repeatable")
	flags.StringArrayVar(&f.encodings, "encoding", nil, "force a scheme on a column, as `COLUMN=SCHEME`; repeatable")
	flags.BoolVar(&f.compact, "compact", false, "write a smaller file that is slower to read")
	flags.BoolVar(&f.noCompress, "no-compress", false, "write arrays in the form in which they were read")
	flags.BoolVar(&f.noChecksums, "no-checksums", false, "leave out the checksums")
	flags.BoolVarP(&f.force, "force", "f", false, "replace OUT if it exists")
	f.text.addTo(cmd)
	var editions []string
	for _, edition := range format.Editions() {
		editions = append(editions, edition.Name)
	}
	completeFlag(cmd, "edition", editions...)
}

func (f *writeFlags) options(p *pluginSet) (convert.Options, error) {
	o := convert.Options{Registry: p.registry, NoCompress: f.noCompress, WriteText: f.text.write}
	var err error
	if o.ReadText, err = f.text.readOptions(); err != nil {
		return o, err
	}
	if f.noCompress && (f.compact || len(f.encodings) > 0) {
		return o, usagef("--no-compress goes with neither --compact nor --encoding")
	}
	o.Write = []writer.Option{writer.Editions(slices.Concat(p.editions, f.editions)...)}
	if f.compact {
		o.Write = append(o.Write, writer.Compact())
	}
	if f.noChecksums {
		o.Write = append(o.Write, writer.NoChecksums())
	}
	for _, encoding := range f.encodings {
		// A column's name may hold "=", and a scheme's does not.
		at := strings.LastIndex(encoding, "=")
		if at < 0 || at == len(encoding)-1 {
			return o, usagef("--encoding takes COLUMN=SCHEME, not %q", encoding)
		}
		o.Write = append(o.Write, writer.Scheme(encoding[:at], encoding[at+1:]))
	}
	return o, nil
}
