package folders

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/vortex/vortex/format"
)

// ErrChanged is dataset.ErrChanged.
var ErrChanged = errors.New("the file was replaced or removed while it was being read")

// ErrNotRegular reports something at a path that is not a file.
var ErrNotRegular = fmt.Errorf("not a regular file: %w", fs.ErrNotExist)

// Open returns the file at a path as it is now.
func Open(path string) (File, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		err = ErrNotRegular
	}
	if err == nil { // the working directory may change before the file is read
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return File{}, fmt.Errorf("%w: %w", format.ErrIO, err)
	}
	return File{path, info}, nil
}

func absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

// File is opened for each read, as a dataset can have more files than a process may hold open.
type File struct {
	path string
	info fs.FileInfo
}

// Size returns the length.
func (f File) Size() int64 { return f.info.Size() }

// Version changes when the file does.
func (f File) Version() string { return version(f.info) }

func version(info fs.FileInfo) string {
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}

// ReadRange fills p, or fails with [ErrChanged].
func (f File) ReadRange(ctx context.Context, p []byte, offset int64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	handle, err := os.Open(f.path)
	if absent(err) {
		return ErrChanged
	}
	if err != nil {
		return err
	}
	defer handle.Close() //nolint:errcheck // it was only read
	_, readErr := handle.ReadAt(p, offset)
	// Looking afterwards also catches a file that was rewritten in place during the read.
	now, err := handle.Stat()
	if err == nil && (!os.SameFile(now, f.info) || version(now) != f.Version()) {
		return ErrChanged
	}
	return errors.Join(readErr, err)
}
