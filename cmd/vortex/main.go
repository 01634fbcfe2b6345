// Vortex converts, prints, inspects and verifies Vortex files. Run "vortex --help" for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
)

// version is set by a release build, with -ldflags "-X main.version=...".
var version string

func main() { os.Exit(run()) }

func run() int {
	// A signal cancels the work, so that it clears up after itself. A second one kills it.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop)
	// A closed pipe then fails the write, where it would have killed the process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	cmd, err := newRootCommand().ExecuteContextC(ctx)
	status, message := outcome(ctx, cmd, err)
	if message != "" {
		fmt.Fprintln(os.Stderr, "vortex:", message)
	}
	return status
}

func newRootCommand() *cobra.Command {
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
	root.SetOut(standardOutput{})
	addPluginFlag(root)
	root.AddCommand(newConvertCommand(), newCatCommand(), newInspectCommand(), newTreeCommand(), newVerifyCommand(),
		newPluginsCommand(), newBenchCommand())
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
