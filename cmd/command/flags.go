package command

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// A flagGroup declares the flags of one feature on a command. Once they are parsed,
// the function that it returns gives the options of the library that they stand for.
type flagGroup[Option any] func(cmd *cobra.Command) optionsFunc[Option]

type optionsFunc[Option any] func(p *pluginSet) ([]Option, error)

// readGroups say how Vortex data is opened. They are given the root command, and declare persistent flags.
var readGroups = []flagGroup[reader.Option]{
	decoderFlags,
	keyFlags,
}

// selectionGroups choose and compute the rows of cat, convert and bench scan.
var selectionGroups = []flagGroup[reader.ScanOption]{
	rowAndColumnFlags,
	queryFlags,
}

// writeGroups say how convert and bench write make a Vortex file.
var writeGroups = []flagGroup[writer.Option]{
	encodingFlags,
	encoderFlags,
	orderFlag,
	indexFlags,
	encryptFlags,
}

// declare adds the flags of all the groups to a command.
func declare[Option any](cmd *cobra.Command, groups []flagGroup[Option]) optionsFunc[Option] {
	var parts []optionsFunc[Option]
	for _, group := range groups {
		parts = append(parts, group(cmd))
	}
	return func(p *pluginSet) (all []Option, err error) {
		for _, part := range parts {
			options, err := part(p)
			if err != nil {
				return nil, err
			}
			all = append(all, options...)
		}
		return all, nil
	}
}

const optionAnnotation = "library-option"

// standsFor says how the library's errors and notes name the option that a flag sets, so that
// the command's messages name the flag instead. The name is qualified, as in "writer.Editions".
func standsFor(flags *pflag.FlagSet, flag string, options ...string) {
	if err := flags.SetAnnotation(flag, optionAnnotation, options); err != nil {
		panic(err) // no such flag
	}
}

// inFlags returns a message of the library with flags in place of the options that it names.
func inFlags(cmd *cobra.Command, message string) string {
	flagOf := map[string]string{}
	collectOptions(cmd.Root(), flagOf)
	var pairs []string
	// One name may be the start of another.
	for _, option := range slices.Backward(slices.Sorted(maps.Keys(flagOf))) {
		pairs = append(pairs, option, "--"+flagOf[option])
	}
	return strings.NewReplacer(pairs...).Replace(message)
}

func collectOptions(cmd *cobra.Command, flagOf map[string]string) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		for _, option := range flag.Annotations[optionAnnotation] {
			flagOf[option] = flag.Name
		}
	})
	for _, child := range cmd.Commands() {
		collectOptions(child, flagOf)
	}
}
