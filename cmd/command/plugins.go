package command

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/registry"
)

func (a *app) newPluginsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plugins",
		Short: "List the IDs, schemes, indexes, functions, formats and editions, with the plugin behind each",
		Example: `  vortex plugins
  vortex plugins --plugin ./my-encoding`,
		Args: arguments(),
		RunE: a.action(func(cmd *cobra.Command, _ []string, p *pluginSet) error {
			return listPlugins(cmd.OutOrStdout(), p.registry)
		}),
	}
	cmd.AddCommand(a.newPluginsCheckCommand())
	return cmd
}

func listPlugins(out io.Writer, r *registry.Registry) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	gap := ""
	all := append(r.Plugins(), convert.Options{}.Plugins()...)
	section := func(heading string, list func(p registry.Plugin, row func(cells ...any))) {
		fmt.Fprintln(w, gap+heading)
		gap = "\n"
		for _, p := range all {
			list(p, func(cells ...any) {
				for _, cell := range cells {
					fmt.Fprint(w, cell, "\t")
				}
				fmt.Fprintln(w, strings.TrimSpace(p.Name+" "+p.Version))
			})
		}
	}
	section("READ ID\tEDITION\tPLUGIN", func(p registry.Plugin, row func(...any)) {
		for _, reader := range p.Readers {
			row(reader.ID, editionOf(r, reader.ID))
		}
	})
	section("WRITE ID\tFROM ENCODING\tPLUGIN", func(p registry.Plugin, row func(...any)) {
		for _, writer := range p.Writers {
			for _, id := range writer.IDs {
				row(id, writer.Encoding)
			}
		}
	})
	section("SCHEME\tNEEDS\tUSED\tPLUGIN", func(p registry.Plugin, row func(...any)) {
		for _, scheme := range p.Schemes {
			used := "by default"
			if scheme.Compact {
				used = "with --compact"
			}
			row(scheme.Name, joinIDs(scheme.IDs), used)
		}
	})
	section("LAYOUT\tEDITION\tPLUGIN", func(p registry.Plugin, row func(...any)) {
		for _, layout := range p.LayoutReaders {
			row(layout.ID, editionOf(r, layout.ID))
		}
	})
	section("STAGE\tPLUGIN", func(p registry.Plugin, row func(...any)) {
		for _, stage := range p.LayoutWriters {
			row(stage.Name)
		}
	})
	section("INDEX\tID\tPLUGIN", func(p registry.Plugin, row func(...any)) {
		for _, index := range p.IndexWriters {
			row(index.Name, index.ID)
		}
	})
	section("EXTENSION TYPE\tEDITION\tPLUGIN", func(p registry.Plugin, row func(...any)) {
		for _, ext := range p.ExtTypes {
			row(ext.ID, editionOf(r, ext.ID))
		}
	})
	section("FUNCTION\tPLUGIN", func(p registry.Plugin, row func(...any)) {
		for _, f := range p.Functions {
			row(f.Name)
		}
	})
	section("FILE FORMAT\tUSE\tPLUGIN", func(p registry.Plugin, row func(...any)) {
		for _, f := range p.FormatReaders {
			row(f.Name, "read")
		}
		for _, f := range p.FormatWriters {
			row(f.Name, "write")
		}
	})
	section("EDITION\tOLDEST READER\tPLUGIN", func(p registry.Plugin, row func(...any)) {
		for _, edition := range p.Editions {
			name := edition.Name
			if name == format.DefaultEdition || edition.Default {
				name += " (default)"
			}
			row(name, cmp.Or(edition.OldestReader, "not frozen"))
		}
	})
	return w.Flush()
}

func editionOf[T registry.ID](r *registry.Registry, id T) string {
	edition, _ := registry.EditionOf(r, id)
	return cmp.Or(edition.Name, "-")
}

func joinIDs(ids []format.WireID) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = string(id)
	}
	return cmp.Or(strings.Join(names, ", "), "-")
}
