//go:build lite

package command

import (
	"github.com/spf13/cobra"

	"github.com/vortex/vortex/format"
)

// leftOut stands in for a command that this build does not have.
func leftOut(name string) *cobra.Command {
	return &cobra.Command{
		Use: name, Hidden: true, DisableFlagParsing: true,
		RunE: func(*cobra.Command, []string) error {
			return failure{format.Unsupportedf("the command %s, in a build with the tag lite", name)}
		},
	}
}
