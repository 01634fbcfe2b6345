package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/support/display"
	"github.com/vortex/vortex/reader"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// failure marks an error that came from a command's work. Any other is cobra's, about the command line.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// usageError is a mistake on the command line that only the command itself can see.
type usageError struct{ error }

func usagef(detail string, args ...any) error { return usageError{fmt.Errorf(detail, args...)} }

// action returns the RunE of a command, which gives work its plugins.
func (a *app) action(work func(cmd *cobra.Command, args []string, p *pluginSet) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := a.withPlugins(cmd, func(p *pluginSet) error { return work(cmd, args, p) })
		if err == nil || errors.As(err, new(usageError)) {
			return err
		}
		return failure{err}
	}
}

func (a *app) withPlugins(cmd *cobra.Command, work func(*pluginSet) error) error {
	p, err := loadPlugins(cmd, a.plugins)
	if err != nil {
		return err
	}
	defer p.close()
	reading, err := a.reading(p)
	if err != nil {
		return err
	}
	p.reading = append([]reader.Option{reader.Registry(p.registry)}, reading...)
	return work(p)
}

// outcome returns the exit status for what a command returned, and the line to print, if any.
func outcome(ctx context.Context, cmd *cobra.Command, err error) (status int, message string) {
	switch {
	case err == nil, errors.Is(err, errClosedPipe):
		return 0, ""
	case ctx.Err() != nil:
		return exitFailure, "interrupted"
	case errors.As(err, new(failure)):
		return exitFailure, errorLine(cmd, err)
	}
	return exitUsage, fmt.Sprintf("%s (see %s --help)", errorLine(cmd, err), cmd.CommandPath())
}

var lineBreaks = strings.NewReplacer("\n\n", "; ", "\n\t", " ", "\n", "; ")

// errorLine returns an error as one line.
func errorLine(cmd *cobra.Command, err error) string {
	message := err.Error()
	if unknown, ok := errors.AsType[*format.UnknownIDError](err); ok && unknown.Kind == "layout" { // no program serves one
		message = strings.Replace(message, "pass reader.Registry with", "build a command with", 1)
	}
	message = inFlags(cmd, withoutSecrets(message, os.Args))
	return display.Escape(lineBreaks.Replace(strings.TrimSpace(message)))
}

// printNote tells the user of something that is no failure.
func printNote(cmd *cobra.Command, note string) {
	fmt.Fprintln(cmd.ErrOrStderr(), "vortex: note:", display.Escape(inFlags(cmd, withoutSecrets(note, os.Args))))
}
