package reader

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/query/folders"
)

// openFolder is package dataset's Open for a folder on disk, with partitions if we wrote it with those.
func openFolder(ctx context.Context, path string, opts []Option) (*Union, error) {
	folder := strings.TrimSuffix(filepath.ToSlash(path), "/") + "/"
	keys, err := folders.List(ctx, folder, 0)
	if err != nil {
		return nil, err
	}
	marked := folders.Unfinished(keys)
	keys = folders.VortexFiles(folder, keys)
	if err := folders.CheckFinished(marked, keys, filepath.FromSlash); err != nil {
		return nil, err
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("%w: %s: no Vortex files found: %w", format.ErrIO, path, fs.ErrNotExist)
	}
	slices.Sort(keys)
	constants := make([]scalar.Scalar, len(keys))
	open := func(key string) (folders.Source, error) { return folders.Open(key) }
	declared, err := folders.DeclaredKeys(ctx, keys[0], open)
	if err != nil {
		return nil, err
	}
	if len(declared) > 0 {
		if constants, err = folders.Constants(ctx, keys, open, newConfig(opts).registry.NamedType); err != nil {
			return nil, err
		}
	}
	parts := make([]Part, len(keys))
	for i, key := range keys {
		parts[i] = Part{filepath.FromSlash(key), func(context.Context) (Source, error) { return folders.Open(key) }, constants[i]}
	}
	return NewUnion(ctx, parts, opts...)
}
