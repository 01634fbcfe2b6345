//go:build lite

package command

import "github.com/spf13/cobra"

func (*app) newBrowseCommand() *cobra.Command { return leftOut("browse") }
