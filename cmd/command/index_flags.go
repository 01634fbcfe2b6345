package command

import (
	"github.com/spf13/cobra"

	"github.com/vortex/vortex/writer"
)

// indexFlags say which indexes a Vortex file gets.
func indexFlags(cmd *cobra.Command) optionsFunc[writer.Option] {
	flags := cmd.Flags()
	added := flags.StringArray("index", nil, "index a column, as `COLUMN=KIND`: bloom, ngram or a plugin's; repeatable")
	dropped := flags.StringArray("drop-index", nil, "leave the input's index `COLUMN=KIND` behind; repeatable")
	onlyFor(flags, vortexOutput, "index", "drop-index")

	return func(*pluginSet) ([]writer.Option, error) {
		adding, err := columnOptions("--index takes COLUMN=KIND", *added, writer.Index)
		if err != nil {
			return nil, err
		}
		dropping, err := columnOptions("--drop-index takes COLUMN=KIND", *dropped, writer.DropIndex)
		return append(dropping, adding...), err
	}
}
