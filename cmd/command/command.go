// Package command is the vortex command. A program of your own becomes that command, with your
// plugins built in, by calling [Main].
package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
)

// version is set by a release build, with -ldflags "-X github.com/vortex/vortex/cmd/command.version=...".
var version string

// Main runs the command line of this process, with the given plugins beside the built-in ones, and exits.
func Main(plugins ...registry.Plugin) {
	a := &app{plugins: plugins}
	os.Exit(a.run())
}

// app is what all the commands share.
type app struct {
	plugins []registry.Plugin
	reading optionsFunc[reader.Option]
}

func (a *app) run() int {
	// A signal cancels the work, so that it clears up after itself. A second one kills it.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop)
	// A closed pipe then fails the write, where it would have killed the process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	root, stdout := a.newRootCommand(), &standardOutput{interrupted: ctx.Done()}
	root.SetOut(stdout)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil && stdout.failed != nil {
		err = failure{stdout.failed}
	}
	status, message := outcome(ctx, cmd, err)
	if message != "" {
		fmt.Fprintln(os.Stderr, "vortex:", message)
	}
	return status
}

func (a *app) newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "vortex",
		Short: "Convert, print, inspect and verify Vortex files",
		Example: `  vortex convert flights.csv flights.vortex
  vortex inspect flights.vortex
  vortex cat flights.vortex --where "dep_delay > 60" --limit 5`,
		RunE:          func(cmd *cobra.Command, _ []string) error { return errors.Join(cmd.Help(), usagef("missing COMMAND")) },
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	addPluginFlag(root)
	a.reading = declare(root, readGroups)
	root.AddCommand(
		a.newConvertCommand(),
		a.newCatCommand(),
		a.newCountCommand(),
		a.newDescribeCommand(),
		a.newBrowseCommand(),
		a.newInspectCommand(),
		a.newTreeCommand(),
		a.newVerifyCommand(),
		a.newPluginsCommand(),
		a.newBenchCommand(),
	)
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
