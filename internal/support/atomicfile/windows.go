//go:build windows

package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
)

// The renameio package leaves Windows out.
func create(path string) (File, error) {
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	return file{temp, path}, err
}

type file struct {
	*os.File
	path string
}

func (f file) Commit() error {
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), f.path)
}

func (f file) Discard() {
	_ = f.Close()
	_ = os.Remove(f.Name())
}
