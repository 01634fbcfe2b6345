package dataset

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/vortex/vortex/internal/query/folders"
)

// Disk is the local file system as a [Store]. Its keys are paths, with slashes as
// [filepath.ToSlash] gives them. Listing follows links, and lists a folder once however many lead to it.
type Disk struct{}

// Name implements [Store].
func (Disk) Name(key string) string { return filepath.FromSlash(key) }

// List implements [Store].
func (Disk) List(ctx context.Context, folder string, depth int) ([]string, error) {
	return folders.List(ctx, folder, depth)
}

// Open implements [Store].
func (d Disk) Open(_ context.Context, key string) (Object, error) {
	file, err := folders.Open(key)
	switch {
	case errors.Is(err, folders.ErrNotRegular):
		return nil, notFound(d.Name(key))
	case err != nil:
		return nil, err
	}
	return file, nil
}
