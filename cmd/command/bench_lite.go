//go:build lite

package command

import "github.com/spf13/cobra"

func (*app) newBenchCommand() *cobra.Command { return leftOut("bench") }
