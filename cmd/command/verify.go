package command

import (
	"context"
	"fmt"
	"iter"
	"slices"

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
	sound, checksums := true, true
	check := func(name string, scanner convert.Scanner, err error) {
		for err := range faultsOf(ctx, scanner, err) {
			report(fmt.Errorf("%s: %w", name, err))
			sound = false
		}
		file, isFile := scanner.(*reader.File)
		checksums = checksums && err == nil && isFile && file.HasChecksums()
	}
	files := filesOfFolder(ctx, location)
	for _, file := range files {
		source, err := file.Open(ctx)
		var scanner convert.Scanner
		if err == nil {
			scanner, err = reader.New(ctx, source, p.reading...)
		}
		check(file.Name, scanner, err)
	}
	if !sound {
		return ""
	}
	// Opening a folder checks that its files make one table.
	t, err := openTable(ctx, location, p.reading...)
	if err != nil {
		report(err)
		return ""
	}
	defer func() { _ = t.Close() }()
	if len(files) == 0 {
		check(location, t.Scanner, nil)
	}
	if checksums {
		return "checksums match, and every value decodes"
	}
	return "every value decodes; no checksums, so damage may go unseen"
}

// filesOfFolder returns nothing for a location that is one file, or that cannot be listed.
func filesOfFolder(ctx context.Context, location string) []convert.Source {
	p, err := locate(ctx, location)
	if err != nil {
		return nil
	}
	if _, err := p.openFile(ctx); err == nil || !p.mayBeMany(err) {
		return nil
	}
	keys, _ := p.keys(ctx, convert.Vortex)
	return new(inputs).sourcesOf(p.store, keys, convert.Vortex)
}

func faultsOf(ctx context.Context, scanner convert.Scanner, opening error) iter.Seq[error] {
	if opening != nil {
		return slices.Values([]error{opening})
	}
	if file, ok := scanner.(*reader.File); ok {
		return file.Verify(ctx)
	}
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
