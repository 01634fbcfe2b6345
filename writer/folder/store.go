package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/support/atomicfile"
	"github.com/vortex/vortex/reader/dataset"
	"github.com/vortex/vortex/writer"
)

// Store is a place that files can be put in and removed from. [Disk] is the local one, and a
// *blob.Store is a bucket.
type Store interface {
	dataset.Store
	// Create starts a file, which appears, in place of any other of that key, when it is committed.
	Create(ctx context.Context, key string) (writer.Destination, error)
	// Remove deletes a file. It is no error if there is none.
	Remove(ctx context.Context, key string) error
}

// Disk is the local file system as a [Store].
type Disk struct{ dataset.Disk }

// Create implements [Store]. It makes the folders above the file.
func (Disk) Create(_ context.Context, key string) (writer.Destination, error) {
	if err := makeFolder(filepath.Dir(key)); err != nil {
		return nil, ioError(err)
	}
	file, err := atomicfile.Create(key)
	return file, ioError(err)
}

// makeFolder is [os.MkdirAll] that makes each new folder durable.
func makeFolder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return err
	}
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return atomicfile.SyncFolder(filepath.Dir(path))
}

// Remove implements [Store]. It also removes the key=value folders that this leaves empty.
func (Disk) Remove(_ context.Context, key string) error {
	if err := os.Remove(key); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return ioError(err)
	}
	dir := filepath.Dir(key)
	for strings.Contains(filepath.Base(dir), "=") && isFolder(dir) && os.Remove(dir) == nil {
		dir = filepath.Dir(dir)
	}
	if err := atomicfile.SyncFolder(dir); !errors.Is(err, fs.ErrNotExist) {
		return ioError(err)
	}
	return nil
}

// isFolder is false for a link, which could be removed however much lies behind it.
func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

func ioError(err error) error {
	if err == nil || errors.Is(err, format.ErrIO) {
		return err
	}
	return fmt.Errorf("%w: %w", format.ErrIO, err)
}
