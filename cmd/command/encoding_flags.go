package command

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/writer"
)

// encodingFlags say which encodings a Vortex file may use, and whether it has checksums.
func encodingFlags(cmd *cobra.Command) optionsFunc[writer.Option] {
	flags := cmd.Flags()
	editions := flags.StringArray("edition", nil, "enable an `EDITION`, or a family's newest; repeatable")
	encodings := flags.StringArray("encoding", nil, "force a scheme on a column, as `COLUMN=SCHEME`; repeatable")
	layouts := flags.StringArray("layouts", nil, "lay a column out by these stages, from the top down, as `COLUMN=STAGE,...`; repeatable")
	compact := flags.Bool("compact", false, "write a smaller file that is slower to read")
	noChecksums := flags.Bool("no-checksums", false, "leave out the checksums")
	onlyFor(flags, vortexOutput, "layouts")
	standsFor(flags, "edition", "writer.Editions")
	var known []string
	for _, edition := range format.Editions() {
		known = append(known, edition.Name)
	}
	completeFlag(cmd, "edition", known...)

	return func(p *pluginSet) ([]writer.Option, error) {
		noCompress, _ := flags.GetBool("no-compress")
		if noCompress && (*compact || len(*encodings) > 0) {
			return nil, usagef("--no-compress goes with neither --compact nor --encoding")
		}
		options := []writer.Option{writer.Editions(p.editionsWith(*editions)...)}
		if *compact {
			options = append(options, writer.Compact())
		}
		if *noChecksums {
			options = append(options, writer.NoChecksums())
		}
		schemes, err := columnOptions("--encoding takes COLUMN=SCHEME", *encodings, writer.Scheme)
		if err != nil {
			return nil, err
		}
		stacks, err := columnOptions("--layouts takes COLUMN=STAGE,...", *layouts, func(column, stages string) writer.Option {
			return writer.ColumnLayouts(column, strings.Split(stages, ",")...)
		})
		return slices.Concat(options, schemes, stacks), err
	}
}

// columnOptions returns an option for each value of a flag that is spelled COLUMN=CHOICE.
func columnOptions(usage string, values []string, option func(column, choice string) writer.Option) (options []writer.Option, _ error) {
	for _, value := range values {
		// A column's name may hold "=", and the choice does not.
		at := strings.LastIndex(value, "=")
		if at < 0 || at == len(value)-1 {
			return nil, usagef("%s, not %q", usage, value)
		}
		options = append(options, option(value[:at], value[at+1:]))
	}
	return options, nil
}
