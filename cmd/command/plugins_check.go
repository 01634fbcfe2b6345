package command

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/plugins/plugintest"
	"github.com/vortex/vortex/registry"
)

func (a *app) newPluginsCheckCommand() *cobra.Command {
	var seed uint64
	cmd := &cobra.Command{
		Use:   "check PATH",
		Short: "Check that a plugin program keeps the contracts",
		Long: `Check that a plugin program keeps the contracts.

Each of its schemes is offered arrays of many shapes. The values must come back bit for bit,
equal input must give equal bytes, and damaged nodes must be refused without a crash or a hang.`,
		Example: "  vortex plugins check ./my-encoding",
		Args:    arguments("PATH"),
		RunE: a.action(func(cmd *cobra.Command, args []string, p *pluginSet) error {
			program, err := startPlugin(cmd, args[0])
			if err != nil {
				return err
			}
			defer program.Close()
			plugin := program.Plugin()
			opts := plugintest.Options{Seed: seed}
			for _, other := range p.programs {
				opts.With = append(opts.With, other.Plugin())
			}
			report, err := plugintest.Check(cmd.Context(), plugin, opts)
			if err != nil {
				return err
			}
			printCheck(cmd.OutOrStdout(), plugin, report)
			return nil
		}),
	}
	cmd.Flags().Uint64Var(&seed, "seed", 0, "vary the arrays and the damage")
	return cmd
}

func printCheck(w io.Writer, plugin registry.Plugin, report plugintest.Report) {
	for _, scheme := range plugin.Schemes {
		fmt.Fprintf(w, "scheme %s encoded %d arrays\n", scheme.Name, report.Encoded[scheme.Name])
	}
	for _, id := range report.Unread {
		fmt.Fprintf(w, "not checked: the reader of %s, which no scheme wrote\n", id)
	}
	fmt.Fprintf(w, "ok: plugin %s passed with %d arrays and %d damaged copies\n", plugin.Name, report.Arrays, report.Damaged)
}
