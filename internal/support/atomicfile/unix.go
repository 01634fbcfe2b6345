//go:build !windows

package atomicfile

import (
	"path/filepath"

	"github.com/google/renameio/v2"
)

func create(path string) (File, error) {
	pending, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	return file{pending}, err
}

type file struct{ *renameio.PendingFile }

func (f file) Commit() error { return f.CloseAtomicallyReplace() }
func (f file) Discard()      { _ = f.Cleanup() }
