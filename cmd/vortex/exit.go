package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/internal/support/display"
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
func action(work func(cmd *cobra.Command, args []string, p *pluginSet) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		p, err := loadPlugins(cmd)
		if err != nil {
			return failure{err}
		}
		defer p.close()
		if err = work(cmd, args, p); err == nil || errors.As(err, new(usageError)) {
			return err
		}
		return failure{err}
	}
}

// outcome returns the exit status for what a command returned, and the line to print, if any.
func outcome(ctx context.Context, cmd *cobra.Command, err error) (status int, message string) {
	switch {
	case err == nil, errors.Is(err, errClosedPipe):
		return 0, ""
	case ctx.Err() != nil:
		return exitFailure, "interrupted"
	case errors.As(err, new(failure)):
		return exitFailure, describe(err)
	}
	return exitUsage, fmt.Sprintf("%s (see %s --help)", describe(err), cmd.CommandPath())
}

var lineBreaks = strings.NewReplacer("\n\n", "; ", "\n\t", " ", "\n", "; ")

// describe returns an error as one line.
func describe(err error) string {
	return display.Escape(lineBreaks.Replace(strings.TrimSpace(withoutSecrets(err.Error(), os.Args))))
}

// errClosedPipe says that whoever read standard output has had enough.
var errClosedPipe = errors.New("standard output is closed")

// standardOutput tells its own closed pipe from that of a socket or a plugin, which is a failure.
type standardOutput struct{}

func (standardOutput) Write(p []byte) (int, error) {
	n, err := os.Stdout.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		err = errClosedPipe
	}
	return n, err
}
