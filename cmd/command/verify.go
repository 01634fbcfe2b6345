package command

import (
	"context"
	"fmt"
	"iter"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/internal/support/display"
	"github.com/vortex/vortex/reader"
)

func (a *app) newVerifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify FILE...",
		Short: "Check the checksums of files, and decode every value",
		Long: `Check the checksums of files, and decode every value.

Standard output gets a line for each sound file and for each damaged part. If any file
fails, the rest are still checked, and the exit status is 1.`,
		Example: `  vortex verify flights.vortex
  vortex verify data/*.vortex`,
		Args: func(cmd *cobra.Command, args []string) error { return arguments("FILE")(cmd, args[:min(1, len(args))]) },
		RunE: a.action(runVerify),
	}
}

func runVerify(cmd *cobra.Command, locations []string, p *pluginSet) error {
	ctx := cmd.Context()
	var failures []error
	for _, location := range locations {
		var first error
		verdict := verifyLocation(ctx, location, p, func(err error) {
			if ctx.Err() == nil {
				fmt.Fprintln(cmd.OutOrStdout(), "FAILED", errorLine(cmd, err))
			}
			if first == nil {
				first = err
			}
		})
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case first != nil:
			failures = append(failures, first)
		default:
			fmt.Fprintf(cmd.OutOrStdout(), "ok     %s: %s\n", display.Escape(shown(location)), verdict)
		}
	}
	switch {
	case len(failures) == 0:
		return nil
	case len(locations) == 1:
		return failures[0]
	}
	return fmt.Errorf("%d of %d files failed, the first being %w", len(failures), len(locations), failures[0])
}

// verifyLocation reports each fault, and returns what there is to say if there is none.
func verifyLocation(ctx context.Context, location string, p *pluginSet, report func(error)) (verdict string) {
	t, err := openTable(ctx, location, p.reading...)
	if err != nil {
		report(err)
		return ""
	}
	defer func() { _ = t.Close() }()
	faults, verdict := decodeAll(ctx, t.Scanner), "every value decodes; no checksums, so damage may go unseen"
	if file, ok := t.Scanner.(*reader.File); ok {
		if faults = file.Verify(ctx); file.HasChecksums() {
			verdict = "checksums match, and every value decodes"
		}
	} else if _, ok := t.Scanner.(*reader.Union); ok {
		verdict = "every value decodes; name each file to check all of its checksums"
	}
	for err := range faults {
		report(fmt.Errorf("%s: %w", location, err))
	}
	return verdict
}

func decodeAll(ctx context.Context, scanner convert.Scanner) iter.Seq[error] {
	return func(yield func(error) bool) {
		for batch, err := range scanner.Scan(ctx) {
			if err != nil {
				yield(err)
				return
			}
			batch.Release()
		}
	}
}
