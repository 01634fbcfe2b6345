//go:build !lite

package command

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/cmd/command/internal/browse"
	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/reader"
)

func (a *app) newBrowseCommand() *cobra.Command {
	var flags inputFlags
	cmd := &cobra.Command{
		Use:   "browse IN...",
		Short: "Look through a table on the full screen",
		Long: `Look through a table on the full screen. Press ? there for the keys.

Of Vortex files, local or remote, it reads only what it shows. Other input is first converted to a temporary one.`,
		Example: "  vortex browse flights.vortex",
		Args:    someArguments("IN"),
		RunE: a.action(func(cmd *cobra.Command, args []string, p *pluginSet) error {
			in, err := flags.inputs(cmd, args, p)
			if err != nil {
				return err
			}
			if err := in.checkFlags(cmd, ""); err != nil {
				return err
			}
			if !isTerminal(os.Stdout) {
				return usagef("browse needs a terminal; cat prints to anything")
			}
			input, err := in.openChosen(cmd, func(ctx context.Context, input *convert.Input) (*convert.Input, error) { return input.Stored(ctx) })
			if err != nil {
				return err
			}
			defer input.Close()
			defer in.printNotes(cmd)
			table, _ := input.Scanner().(reader.Table)
			return browse.Run(cmd.Context(), withoutSecrets(in.String(), args), table, func(err error) string { return errorLine(cmd, err) })
		}),
	}
	flags.addTo(cmd)
	return cmd
}
