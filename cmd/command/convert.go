package command

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/reader/dataset"
	"github.com/vortex/vortex/writer"
)

type convertFlags struct {
	input     inputFlags
	selection selectionFlags
	write     writeFlags
	folder    folderOutputFlags
	to        string
}

func (a *app) newConvertCommand() *cobra.Command {
	var flags convertFlags
	cmd := &cobra.Command{
		Use:   "convert IN... OUT",
		Short: "Convert between Vortex, Parquet, Arrow, CSV, TSV and JSON",
		Long: `Convert a table, in any direction. IN is a file, a URL, a folder, a glob, or - for
standard input. Several are one table. OUT is a file, a URL, - for standard output, or
a folder of files if it ends in /.

The extensions name the formats: .vortex, .vortex-ipc, .parquet, .arrow, .arrows, .csv, .tsv,
.jsonl and .json, each also with .gz or .zst. OUT appears whole or not at all, and is never IN.`,
		Example: `  vortex convert flights.csv flights.vortex
  vortex convert flights.vortex late.parquet --where "dep_delay > 60"
  vortex convert 'logs/*.jsonl.gz' small.vortex --compact
  vortex convert logs/ by_day/ --partition-by day --order-by ts --file-size 256MiB
  curl https://example.com/data | vortex convert - data.vortex --from csv.gz`,
		Args: someArguments("IN", "OUT"),
		RunE: a.action(func(cmd *cobra.Command, args []string, p *pluginSet) error {
			return runConvert(cmd, args[:len(args)-1], args[len(args)-1], &flags, p)
		}),
	}
	flags.input.addTo(cmd)
	flags.input.text.addOutputTo(cmd)
	flags.selection.addTo(cmd)
	flags.write.addTo(cmd)
	flags.folder.addTo(cmd)
	cmd.Flags().StringVar(&flags.to, "to", "", "write as `FORMAT`, whatever the extension, as in parquet or csv.zst")
	completeFlag(cmd, "to", convert.Options{}.FormatNames()...)
	return cmd
}

// conversion is a convert command whose flags have been checked.
type conversion struct {
	in     *inputs
	choose chooser
	out    string
	to     convert.Format
	force  bool
	// whole says that every row and column is converted.
	whole bool
}

func runConvert(cmd *cobra.Command, locations []string, out string, flags *convertFlags, p *pluginSet) (err error) {
	c := conversion{out: out, force: flags.write.force}
	if c.in, err = flags.input.inputs(cmd, locations, p); err != nil {
		return err
	}
	if err := flags.write.apply(&c.in.options, p); err != nil {
		return err
	}
	if err := flags.folder.check(cmd, out); err != nil {
		return err
	}
	if c.to, err = outputFormat(c.in.options, out, flags.to); err != nil {
		return usageError{err}
	}
	if err := c.in.checkFlags(cmd, c.to); err != nil {
		return err
	}
	if c.choose, err = flags.selection.parse(cmd, p); err != nil {
		return err
	}
	c.whole = !flags.selection.chooses
	c.in.expected, c.in.rewrites = flags.selection.expected, true
	saveMemory()
	if isFolderOutput(out) {
		err = c.toFolder(cmd, &flags.folder)
	} else {
		err = c.toFile(cmd)
	}
	if err != nil {
		return c.in.explain(err)
	}
	c.in.printNotes(cmd)
	return nil
}

func outputFormat(o convert.Options, out, to string) (convert.Format, error) {
	switch {
	case to != "":
		return o.ParseFormat(to)
	case out == standardStream && isTerminal(os.Stdout):
		return "", errors.New("a Vortex file is not for a terminal; --to names another format")
	case out == standardStream || strings.HasSuffix(shown(out), "/"):
		return convert.Vortex, nil
	}
	return o.FormatOf(shown(out))
}

func (c *conversion) toFile(cmd *cobra.Command) error {
	ctx := cmd.Context()
	output, err := createOutput(cmd, c.out, c.in, c.force)
	if err != nil {
		return err
	}
	defer output.Discard()
	// A file can be started again, so the types of text may be a guess.
	c.in.options.ReadText.OnePass = c.whole && c.out != standardStream && len(c.in.locations) == 1
	input, err := c.in.openChosen(cmd, c.choose)
	if err != nil {
		return err
	}
	defer c.in.showProgressBeside(c.out, "converting")()
	attempts := 0
	err = input.Save(ctx, func() (writer.Destination, error) {
		if attempts++; attempts == 1 {
			return output, nil
		}
		return createOutput(cmd, c.out, c.in, c.force)
	}, c.to)
	if err != nil {
		return inTheWay(fmt.Errorf("%s to %s: %w", c.in, c.out, err), c.out)
	}
	return nil
}

// explain makes wrong usage of an error that comes from an input whose format nothing names.
func (in *inputs) explain(err error) error {
	for i, location := range in.locations {
		name := shown(location)
		missing := errors.Is(err, fs.ErrNotExist) && path.Ext(name) != "" && !dataset.IsGlob(name) && strings.Contains(err.Error(), name)
		if in.formats[i] == "" && (missing || errors.Is(err, errUnnamedFormat)) {
			_, unknown := in.options.FormatOf(name)
			return usagef("%w, or pass --from", cmp.Or(unknown, err))
		}
	}
	return err
}

// saveMemory collects garbage sooner than Go does, unless GOGC is set. Most of the heap
// is buffers without pointers, so that costs little.
func saveMemory() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(30)
	}
}

// writeFlags say how a file is written, for convert and bench write.
type writeFlags struct {
	writing                    optionsFunc[writer.Option]
	noCompress, force, decrypt bool
	flags                      *pflag.FlagSet
}

func (f *writeFlags) addTo(cmd *cobra.Command) {
	f.writing, f.flags = declare(cmd, writeGroups), cmd.Flags()
	cmd.Flags().BoolVar(&f.decrypt, "decrypt", false, "allow values of an encrypted column, or computed from one, to be written in the clear")
	standsFor(cmd.Flags(), "decrypt", "convert.Options.Decrypt")
	cmd.Flags().BoolVar(&f.noCompress, "no-compress", false, "write arrays in the form in which they were read; between Vortex files, copy their segments")
	cmd.Flags().BoolVarP(&f.force, "force", "f", false, "replace OUT if it exists")
	onlyFor(cmd.Flags(), vortexOutput, "no-compress", "edition", "encoding", "compact", "no-checksums")
}

func (f *writeFlags) apply(o *convert.Options, p *pluginSet) (err error) {
	o.NoCompress, o.Decrypt = f.noCompress, f.decrypt
	// A copy keeps the IDs and the layouts that it finds.
	o.CopySegments = !f.flags.Changed("edition") && !f.flags.Changed("layouts")
	o.Write, err = f.writing(p)
	return err
}
