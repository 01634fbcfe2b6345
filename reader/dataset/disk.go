package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/reader"
)

// Disk is the local file system as a [Store]. Its keys are paths, with slashes as
// [filepath.ToSlash] gives them. Listing follows links, and lists a folder once however many lead to it.
type Disk struct{}

// Name implements [Store].
func (Disk) Name(key string) string { return filepath.FromSlash(key) }

func absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

// Open implements [Store].
func (d Disk) Open(_ context.Context, key string) (Object, error) {
	info, err := os.Stat(key)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", format.ErrIO, err)
	}
	if !info.Mode().IsRegular() {
		return nil, notFound(d.Name(key))
	}
	// The working directory may change before the file is read.
	path, err := filepath.Abs(key)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", format.ErrIO, err)
	}
	return diskFile{path, info}, nil
}

// diskFile is opened for each read, as a dataset can have more files than a process may hold open.
type diskFile struct {
	path string
	info fs.FileInfo
}

func (f diskFile) Size() int64     { return f.info.Size() }
func (f diskFile) Version() string { return version(f.info) }

func version(info fs.FileInfo) string {
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}

func (f diskFile) ReadRange(ctx context.Context, p []byte, offset int64) error {
	handle, err := os.Open(f.path)
	if absent(err) {
		return ErrChanged
	}
	if err != nil {
		return err
	}
	defer handle.Close() //nolint:errcheck // it was only read
	readErr := reader.ReaderAt(handle, f.Size()).ReadRange(ctx, p, offset)
	// Looking afterwards also catches a file that was rewritten in place during the read.
	now, err := handle.Stat()
	if err == nil && (!os.SameFile(now, f.info) || version(now) != f.Version()) {
		return ErrChanged
	}
	return errors.Join(readErr, err)
}
