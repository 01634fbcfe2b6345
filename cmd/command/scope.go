package command

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vortex/vortex/compat/convert"
)

// A scope is the input or output that a flag has an effect on.
type scope string

const (
	vortexOutput    scope = "Vortex output"
	delimitedOutput scope = "CSV or TSV output"
	textInput       scope = "text input"
	delimitedInput  scope = "CSV or TSV input"
)

const scopeAnnotation = "scope"

// onlyFor says that flags have no effect outside a scope. A flag may be given several.
func onlyFor(flags *pflag.FlagSet, s scope, names ...string) {
	for _, name := range names {
		scopes := append(flags.Lookup(name).Annotations[scopeAnnotation], string(s)) //nolint:gocritic // the flag keeps the result
		_ = flags.SetAnnotation(name, scopeAnnotation, scopes)
	}
}

// toleratedFlags are those that the first release took where they had no effect, as scripts may still pass them.
var toleratedFlags = strings.Fields(
	"edition encoding compact no-compress no-checksums date-order delimiter decimal skip-lines no-header null escape-formulas")

// checkFlags refuses a flag that cannot apply to the inputs or to the output format, or notes it if it is tolerated.
func (in *inputs) checkFlags(cmd *cobra.Command, to convert.Format) (err error) {
	// A glob such as logs/* may hold any format.
	unknown := slices.ContainsFunc(in.locations, func(location string) bool { return strings.HasSuffix(location, "*") })
	holds := map[scope]bool{
		vortexOutput:    to.Plain() == convert.Vortex || to.Plain() == convert.VortexStream,
		delimitedOutput: isDelimited(to),
		textInput:       unknown || slices.ContainsFunc(in.formats, isText),
		delimitedInput:  unknown || slices.ContainsFunc(in.formats, isDelimited),
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		scopes := flag.Annotations[scopeAnnotation]
		switch wanted := strings.Join(scopes, " and "); {
		case len(scopes) == 0, slices.ContainsFunc(scopes, func(s string) bool { return holds[scope(s)] }):
		case slices.Contains(toleratedFlags, flag.Name):
			in.options.Note("--" + flag.Name + " has no effect here: it is for " + wanted)
		default:
			err = usagef("--%s is only for %s", flag.Name, wanted)
		}
	})
	return err
}

func isDelimited(f convert.Format) bool { return f.Plain() == convert.CSV || f.Plain() == convert.TSV }

func isText(f convert.Format) bool {
	return isDelimited(f) || f.Plain() == convert.JSONLines || f.Plain() == convert.JSON
}
