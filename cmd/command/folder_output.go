package command

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vortex/vortex/compat/blob"
	"github.com/vortex/vortex/internal/query/folders"
	"github.com/vortex/vortex/writer/folder"
)

// folderOutputFlags say how convert writes a folder of files.
type folderOutputFlags struct {
	partitionBy []string
	fileSize    byteSize
}

func (f *folderOutputFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.partitionBy, "partition-by", nil, "write OUT/a=1/b=x/... by the values of these `COLUMNS`")
	cmd.Flags().Var(&f.fileSize, "file-size", "begin a new file in OUT/ at about `SIZE` (default 512MiB)")
}

func isFolderOutput(out string) bool { return strings.HasSuffix(filepath.ToSlash(shown(out)), "/") }

func (f *folderOutputFlags) check(cmd *cobra.Command, out string) error {
	for _, flag := range []string{"partition-by", "file-size"} {
		if cmd.Flags().Changed(flag) && !isFolderOutput(out) {
			return usagef("--%s writes a folder, so OUT has to end in /", flag)
		}
	}
	return nil
}

func (c *conversion) toFolder(cmd *cobra.Command, f *folderOutputFlags) error {
	ctx := cmd.Context()
	out, err := locate(ctx, c.out)
	if err != nil {
		return err
	}
	var store folder.Store = folder.Disk{}
	if bucket, remote := out.store.(*blob.Store); remote {
		store = bucket
	}
	for _, location := range c.in.locations {
		if err := out.checkApartFrom(ctx, location); err != nil {
			return err
		}
	}
	if existing, err := store.List(ctx, out.key, 0); err != nil {
		return err
	} else if len(existing) > 0 && !c.force { // said before the input is read, which may take long
		return inTheWay(fs.ErrExist, out.String())
	}
	c.in.options.CopySegments = !slices.ContainsFunc([]string{"compact", "encoding", "edition", "layouts"}, cmd.Flags().Changed)
	input, err := c.in.openChosen(cmd, c.choose)
	if err != nil {
		return err
	}
	defer c.in.showProgressBeside(c.out, "converting")()
	err = input.WriteFolder(ctx, store, out.key, c.to, c.force,
		folder.PartitionBy(f.partitionBy...), folder.FileBytes(int64(f.fileSize)), folder.Memory(memoryShare(cmd)))
	if err != nil {
		return inTheWay(fmt.Errorf("%s to %s: %w", c.in, out, err), out.String())
	}
	return nil
}

// checkApartFrom fails if the folder p holds the input, or lies within an input that is a folder or a glob.
func (p place) checkApartFrom(ctx context.Context, location string) error {
	if location == standardStream || p.isLocal() == isURL(location) {
		return nil
	}
	in, err := locate(ctx, location)
	if err != nil {
		return err
	}
	glob, _, _ := strings.Cut(in.key, "**")
	input, output := place{in.store, glob}.absolute(), p.absolute()
	if strings.HasPrefix(input, output) || strings.HasPrefix(output, input) && !folders.Hidden(output[len(input):]) {
		return fmt.Errorf("%s and %s overlap; write a new folder, since changing a table in place takes a table format", in, p)
	}
	return nil
}

// absolute returns a name, ending in a slash, that starts those of all that lies below the place.
func (p place) absolute() string {
	if !p.isLocal() {
		return strings.TrimSuffix(p.String(), "/") + "/"
	}
	path, rest := filepath.FromSlash(cmp.Or(p.key, ".")), ""
	path, _ = filepath.Abs(path)
	for {
		if resolved, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
			return strings.TrimSuffix(filepath.ToSlash(filepath.Join(resolved, rest)), "/") + "/"
		}
		path, rest = filepath.Dir(path), filepath.Join(filepath.Base(path), rest)
	}
}
