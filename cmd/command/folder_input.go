package command

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/reader/dataset"
)

// folderInputFlags say how the files of a folder are read.
type folderInputFlags struct{ partitions, skipDamaged bool }

func (f *folderInputFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.partitions, "partitions", false, "read the names of key=value folders as columns, and skip folders by them")
	cmd.Flags().BoolVar(&f.skipDamaged, "skip-damaged", false, "leave out the damaged ones among several Vortex files, and name them")
}

func (f *folderInputFlags) apply(cmd *cobra.Command, in *inputs) {
	if in.partitions = f.partitions; f.skipDamaged {
		skip := reader.SkipDamaged(func(name string, err error) { printNote(cmd, fmt.Sprintf("skipped %s: %v", name, err)) })
		in.options.Read = append(slices.Clip(in.options.Read), skip)
	}
}

// openPartitioned is [inputs.open] with the names of folders as columns.
func (in *inputs) openPartitioned(ctx context.Context) (*convert.Input, error) {
	var sources []convert.Source
	var keys []string
	var store dataset.Store
	for i, location := range in.locations {
		if location == standardStream {
			return nil, usagef("--partitions needs files in folders, not standard input")
		}
		p, err := locate(ctx, location)
		if err != nil {
			return nil, err
		}
		own := []string{p.key}
		if _, err := p.openFile(ctx); err != nil && p.mayBeMany(err) {
			if own, err = p.keys(ctx, in.formats[i]); err != nil {
				return nil, err
			}
		}
		store, keys, sources = cmp.Or(store, p.store), append(keys, own...), append(sources, in.sourcesOf(p.store, own, in.formats[i])...)
	}
	parts, err := dataset.Partitions(ctx, store, keys, in.options.Registry)
	if err != nil {
		return nil, err
	}
	for i := range sources {
		sources[i].Constants = parts[i].Constants
	}
	options := in.options
	if len(in.expected) > 0 {
		options.Read = append(slices.Clip(options.Read), reader.OpenAsNeeded(in.expected...))
	}
	return convert.OpenAll(ctx, sources, options)
}

// noteKeys says so if rewriting files would lose the columns that only their folders name.
func (in *inputs) noteKeys(files []string) {
	folder := path.Base(path.Dir(files[0]))
	if !strings.Contains(folder, "=") {
		return
	}
	in.keyFolder = folder
	if in.rewrites {
		in.options.Note(fmt.Sprintf("folder names such as %s are not kept as columns; --partitions keeps them", folder))
	}
}

// suggestKeys adds to the error of a missing column that the names of folders may have it.
func (in *inputs) suggestKeys(err error) error {
	if in.keyFolder == "" || !strings.Contains(err.Error(), "no column") {
		return err
	}
	return fmt.Errorf("%w (--partitions reads folder names such as %s as columns)", err, in.keyFolder)
}
