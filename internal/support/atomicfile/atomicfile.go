// Package atomicfile writes a file that appears whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// File is a file that is not yet in its place.
type File interface {
	io.Writer
	// Commit syncs the file, puts it in its place, and syncs its folder.
	Commit() error
	// Discard removes the file, unless it has been committed.
	Discard()
}

// Create starts the file that is to be at path, or where a link at path leads. It replaces
// a regular file that is there, and takes its mode.
func Create(path string) (File, error) { return create(path, os.Rename) }

// CreateNew is [Create], except that Commit fails with [fs.ErrExist] if a file is there by then.
func CreateNew(path string) (File, error) { return create(path, renameNew) }

func create(path string, rename func(from, to string) error) (File, error) {
	path, existing, err := follow(path)
	if err != nil {
		return nil, err
	}
	mode := fs.FileMode(0o666)
	if existing != nil {
		if !existing.Mode().IsRegular() {
			return nil, fmt.Errorf("%s exists, and is not a regular file", path)
		}
		mode = existing.Mode().Perm()
	}
	temp, err := os.OpenFile(tempName(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, err
	}
	// Linux caches large, aligned writes in large pieces, which makes reading the file back quicker.
	const size = 1 << 20
	f := &file{Writer: bufio.NewWriterSize(&eager{file: temp}, size), temp: temp, path: path, rename: rename}
	if existing != nil {
		_ = temp.Chmod(mode) // the umask has applied; a file system without modes keeps its own
	}
	return f, nil
}

// follow returns the absolute path that links lead to, and the file there if there is one.
func follow(path string) (string, fs.FileInfo, error) {
	const mostLinks = 40
	for range mostLinks {
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil {
			return "", nil, err
		}
		if path, err = filepath.Abs(filepath.Join(folder, name)); err != nil {
			return "", nil, err
		}
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return path, nil, nil
		}
		if err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return path, info, err
		}
		target, err := os.Readlink(path)
		if err != nil {
			return "", nil, err
		}
		if !filepath.IsAbs(target) {
			target = filepath.Dir(path) + string(filepath.Separator) + target // cleaning would pass over links before ".."
		}
		path = target
	}
	return "", nil, fmt.Errorf("%s: too many links", path)
}

// tempName returns a hidden name beside path, which is short enough however long that is.
func tempName(path string) string {
	const longestStem = 100
	folder, name := filepath.Split(path)
	return folder + "." + strings.ToValidUTF8(name[:min(len(name), longestStem)], "") + "." + rand.Text()[:12]
}

// renameNew links the file in place, which cannot replace another.
func renameNew(from, to string) error {
	err := os.Link(from, to)
	if err == nil {
		return os.Remove(from)
	}
	if _, absent := os.Lstat(to); absent == nil {
		return &fs.PathError{Op: "create", Path: to, Err: fs.ErrExist}
	}
	return os.Rename(from, to) // the file system has no links
}

// eager sends a long file to the disk while the rest is still being made.
type eager struct {
	file             *os.File
	written, started int64
}

func (e *eager) Write(p []byte) (int, error) {
	const step = 4 << 20
	n, err := e.file.Write(p)
	e.written += int64(n)
	if ready := (e.written - e.started) / step * step; ready > 0 {
		startWriteback(e.file, e.started, ready)
		e.started += ready
	}
	return n, err
}

type file struct {
	*bufio.Writer
	temp   *os.File
	path   string
	rename func(from, to string) error
}

func (f *file) Commit() error {
	if err := errors.Join(f.Flush(), f.temp.Sync(), f.temp.Close()); err != nil {
		return err
	}
	if err := f.rename(f.temp.Name(), f.path); err != nil {
		return err
	}
	return SyncFolder(filepath.Dir(f.path))
}

func (f *file) Discard() {
	_ = f.temp.Close()
	_ = os.Remove(f.temp.Name())
}

// SyncFolder makes a rename durable, where the system can.
func SyncFolder(path string) error {
	folder, err := os.Open(path)
	if err == nil {
		err = errors.Join(folder.Sync(), folder.Close())
	}
	// Windows refuses to sync a folder, as do some file systems, and a folder may be writable and not readable.
	if runtime.GOOS == "windows" || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
