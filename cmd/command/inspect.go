package command

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/compat/inspect"
	"github.com/vortex/vortex/reader"
)

func (a *app) newInspectCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Long:  "Show the columns of a Vortex file, or of a folder or glob of them, where the bytes go, and the oldest reader that is needed.",
		Short: "Show a file's columns, where its bytes go, and the oldest reader that it needs",
		Example: `  vortex inspect flights.vortex
  vortex inspect flights.vortex --json`,
		Args: arguments("FILE"),
		RunE: a.action(func(cmd *cobra.Command, args []string, p *pluginSet) error {
			summary, err := summarize(cmd.Context(), args[0], p)
			if err != nil {
				return err
			}
			if !asJSON {
				_, err := fmt.Fprint(cmd.OutOrStdout(), summary)
				return err
			}
			encoder := json.NewEncoder(cmd.OutOrStdout())
			encoder.SetEscapeHTML(false)
			return encoder.Encode(summary)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one line of JSON")
	return cmd
}

func summarize(ctx context.Context, location string, p *pluginSet) (summary *inspect.Summary, err error) {
	t, err := openTable(ctx, location, p.reading...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = t.Close() }()
	switch table := t.Scanner.(type) {
	case *reader.File:
		summary, err = inspect.Summarize(ctx, table)
	case *reader.Union:
		summary, err = inspect.SummarizeUnion(ctx, table)
	default:
		return nil, fmt.Errorf("%s is not one Vortex file; vortex convert can make it one", location)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", shown(location), err)
	}
	return summary, nil
}

func (a *app) newTreeCommand() *cobra.Command {
	var options inspect.TreeOptions
	cmd := &cobra.Command{
		Use:   "tree FILE",
		Short: "Draw a file's layouts and arrays as the reader holds them",
		Long: `Draw a file's layouts, and the arrays in them as the reader holds them.

An array shows its encoding in memory, and in brackets the wire ID that it was read from.
Of chunks that are encoded alike, the first is shown. In a wide file, each column gets one line.`,
		Example: `  vortex tree flights.vortex
  vortex tree flights.vortex --column dep_delay --all`,
		Args: arguments("FILE"),
		RunE: a.action(func(cmd *cobra.Command, args []string, p *pluginSet) error {
			return withFile(cmd.Context(), args[0], p, func(file *reader.File) error {
				return inspect.WriteTree(cmd.Context(), cmd.OutOrStdout(), file, options)
			})
		}),
	}
	cmd.Flags().StringVar(&options.Column, "column", "", "show only the column or field of this `NAME`")
	cmd.Flags().BoolVar(&options.All, "all", false, "show every column, chunk and zone map in full")
	return cmd
}

// withFile calls use on the one Vortex file at a location.
func withFile(ctx context.Context, location string, p *pluginSet, use func(*reader.File) error) error {
	t, err := openTable(ctx, location, p.reading...)
	if err != nil {
		return err
	}
	defer func() { _ = t.Close() }()
	file, ok := t.Scanner.(*reader.File)
	if !ok {
		return fmt.Errorf("%s is not one Vortex file; vortex convert can make it one", location)
	}
	if err := use(file); err != nil {
		return fmt.Errorf("%s: %w", location, err)
	}
	return nil
}
