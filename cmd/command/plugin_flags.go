package command

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// pluginUse says what a plugin is added for.
type pluginUse int

const (
	useWholly pluginUse = iota
	useToRead
	// useInPlace takes over the IDs and names of others.
	useInPlace
	// useIfAsked enables no edition.
	useIfAsked
)

// pluginChoices are the plugins that flags name, in order, each with the arguments that follow it.
type pluginChoices struct {
	choices []pluginChoice
	// firstArgs come before any plugin is named.
	firstArgs []string
}

type pluginChoice struct {
	path string
	args []string
	use  pluginUse
}

// pluginFlag is a flag that adds to the choices.
type pluginFlag struct {
	*pluginChoices
	add func(value string)
}

func (pluginFlag) String() string { return "" }
func (pluginFlag) Type() string   { return "stringArray" }

func (f pluginFlag) Set(value string) error {
	f.add(value)
	return nil
}

func (c *pluginChoices) flagFor(use pluginUse) pluginFlag {
	return pluginFlag{c, func(path string) { c.choices = append(c.choices, pluginChoice{path: path, use: use}) }}
}

func (c *pluginChoices) addArg(arg string) {
	args := &c.firstArgs
	if len(c.choices) > 0 {
		args = &c.choices[len(c.choices)-1].args
	}
	*args = append(*args, arg)
}

func addPluginFlag(root *cobra.Command) {
	flags, c := root.PersistentFlags(), new(pluginChoices)
	flags.Var(c.flagFor(useWholly), "plugin",
		"use the plugin program or .wasm module at `PATH`, and enable its editions; PATH@sha256:DIGEST pins it; repeatable")
	flags.Var(c.flagFor(useToRead), "read-plugin", "as --plugin, but the plugin at `PATH` only reads")
	flags.Var(c.flagFor(useInPlace), "replace-plugin", "as --plugin, but the plugin at `PATH` takes over IDs and names that are in use")
	flags.Var(pluginFlag{c, c.addArg}, "plugin-arg", "pass `ARG` to the program that was last named; repeatable")
	flags.Bool("plugin-stderr", false, "show what plugin programs print to standard error")
	flags.Duration("plugin-timeout", 30*time.Second, "kill a plugin program that takes longer than this to answer; if given, also the time that a module may overrun")
	standsFor(flags, "plugin", "reader.Registry")
}

func namedPlugins(cmd *cobra.Command) *pluginChoices {
	return cmd.Flag("plugin").Value.(pluginFlag).pluginChoices
}

// pluginTimeout is zero unless the flag is given.
func pluginTimeout(cmd *cobra.Command) time.Duration {
	if !cmd.Flags().Changed("plugin-timeout") {
		return 0
	}
	timeout, _ := cmd.Flags().GetDuration("plugin-timeout")
	return cmp.Or(timeout, -1) // which is refused
}

// decoderFlags let reads run the decoders that files carry.
func decoderFlags(root *cobra.Command) optionsFunc[reader.Option] {
	flags := root.PersistentFlags()
	run := flags.Bool("embedded-decoders", false, "run in a sandbox the decoders that a file carries, for encodings that no plugin reads")
	standsFor(flags, "embedded-decoders", "reader.EmbeddedDecoders")
	return func(p *pluginSet) (options []reader.Option, _ error) {
		if *run {
			options = append(options, reader.EmbeddedDecoders(p.sandbox))
		}
		return options, nil
	}
}

// encoderFlags say what a file records of its plugins, and help those who write one.
func encoderFlags(cmd *cobra.Command) optionsFunc[writer.Option] {
	flags := cmd.Flags()
	embed := flags.Bool("embed", false, "store in the file the .wasm module of each encoding that it uses")
	noNames := flags.Bool("no-plugin-names", false, "do not record the names and versions of the plugins that the file needs")
	readBack := flags.Bool("read-back", false, "decode each chunk again, and compare it, before it is stored")
	explain := flags.Bool("explain", false, "print to standard error why each scheme won or lost")
	standsFor(flags, "embed", "writer.EmbedDecoders")
	return func(p *pluginSet) (options []writer.Option, _ error) {
		if *embed {
			options = append(options, writer.EmbedDecoders(p.sandbox))
		}
		if *noNames {
			options = append(options, writer.NoPluginNames())
		}
		if *readBack {
			options = append(options, writer.ReadBack())
		}
		if *explain {
			options = append(options, writer.Explain(cmd.ErrOrStderr()))
		}
		return options, nil
	}
}
