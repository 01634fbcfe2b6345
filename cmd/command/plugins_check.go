package command

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/plugins/plugintest"
	"github.com/vortex/vortex/registry"
)

func (a *app) newPluginsCheckCommand() *cobra.Command {
	var seed uint64
	var samples []string
	cmd := &cobra.Command{
		Use:   "check PATH",
		Short: "Check that a plugin program or a .wasm module keeps the contracts",
		Long: `Check that a plugin program or a .wasm module keeps the contracts.

Each of its schemes is offered arrays of many shapes. The values must come back bit for bit,
equal input must give equal bytes, and damaged nodes must be refused without a crash or a hang.`,
		Example: "  vortex plugins check ./my-encoding",
		Args:    arguments("PATH"),
		RunE: a.action(func(cmd *cobra.Command, args []string, p *pluginSet) error {
			plugin, err := p.start(cmd, args[0], namedPlugins(cmd).firstArgs)
			if err != nil {
				return err
			}
			opts := plugintest.Options{Seed: seed, With: p.added, Sandbox: p.sandbox}
			if opts.Samples, err = readSamples(cmd, p, plugin, samples); err != nil {
				return err
			}
			report, err := plugintest.Check(cmd.Context(), plugin, opts)
			if err != nil {
				return err
			}
			if isUntried(plugin, report) {
				return fmt.Errorf("plugin %s only decodes, so nothing could be given to it; convert --embed checks a decoder against its encoder", plugin.Name)
			}
			printCheck(cmd.OutOrStdout(), plugin, report)
			return nil
		}),
	}
	cmd.Flags().Uint64Var(&seed, "seed", 0, "vary the arrays and the damage")
	cmd.Flags().StringArrayVar(&samples, "sample", nil, "also offer the plugin the columns of a `FILE` of any format; repeatable")
	return cmd
}

// isUntried reports whether a plugin has only decoders, and none of them ran.
func isUntried(plugin registry.Plugin, report plugintest.Report) bool {
	others := len(plugin.Schemes) + len(plugin.ExtTypes) + len(plugin.Functions) + len(plugin.FormatReaders) + len(plugin.FormatWriters)
	return others == 0 && len(plugin.Readers) > 0 && len(report.Unread) == len(plugin.Readers)
}

func printCheck(w io.Writer, plugin registry.Plugin, report plugintest.Report) {
	for _, scheme := range plugin.Schemes {
		fmt.Fprintf(w, "scheme %s encoded %d arrays\n", scheme.Name, report.Encoded[scheme.Name])
	}
	for _, id := range report.Unread {
		fmt.Fprintf(w, "not checked: %s, which no array reached\n", id)
	}
	for _, warning := range report.Warnings {
		fmt.Fprintln(w, "warning:", warning)
	}
	fmt.Fprintf(w, "ok: plugin %s passed with %d arrays and %d damaged copies\n", plugin.Name, report.Arrays, report.Damaged)
}

// sampleRows is the most rows that are taken from a file.
const sampleRows = 5000

// readSamples returns the first rows of each column of some files, which may need the plugin to be read.
func readSamples(cmd *cobra.Command, p *pluginSet, plugin registry.Plugin, locations []string) (samples []array.Array, _ error) {
	if err := p.registry.Replace(plugin); err != nil {
		return nil, err
	}
	for _, location := range locations {
		batch, err := firstBatch(cmd, p, location)
		if err != nil {
			return nil, err
		}
		if table, ok := batch.(*array.Struct); ok {
			samples = append(samples, table.Fields()...)
		} else {
			samples = append(samples, batch)
		}
	}
	return samples, nil
}

func firstBatch(cmd *cobra.Command, p *pluginSet, location string) (array.Array, error) {
	in := &inputs{locations: []string{location}, options: convert.Options{Registry: p.registry, Read: p.reading}}
	f, _ := in.options.FormatOf(shown(location))
	in.formats = []convert.Format{f}
	input, err := in.open(cmd.Context())
	if err != nil {
		return nil, err
	}
	defer input.Close()
	x := array.NewExec(cmd.Context(), format.Limits{})
	for batch, err := range input.Batches(cmd.Context()) {
		if err != nil {
			return nil, err
		}
		copied := builder.NewCopying(x, batch.DType())
		if err := copied.AppendArray(array.Select(batch, array.Range(0, min(batch.Len(), sampleRows)))); err != nil {
			return nil, err
		}
		return copied.Finish()
	}
	return nil, fmt.Errorf("%s has no rows", shown(location))
}
