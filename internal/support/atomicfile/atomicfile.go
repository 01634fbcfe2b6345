// Package atomicfile writes a file that appears whole or not at all.
package atomicfile

import (
	"bufio"
	"io"
)

// File is a file that is not yet in its place.
type File interface {
	io.Writer
	// Commit syncs the file and puts it in its place, replacing any that is there.
	Commit() error
	// Discard removes the file, unless it has been committed.
	Discard()
}

// Create starts the file that is to be at path.
func Create(path string) (File, error) {
	f, err := create(path)
	if err != nil {
		return nil, err
	}
	// Linux caches large, aligned writes in large pieces, which makes reading the file back quicker.
	const size = 1 << 20
	return buffered{f, bufio.NewWriterSize(f, size)}, nil
}

type buffered struct {
	File
	buffer *bufio.Writer
}

func (b buffered) Write(p []byte) (int, error) { return b.buffer.Write(p) }

func (b buffered) Commit() error {
	if err := b.buffer.Flush(); err != nil {
		return err
	}
	return b.File.Commit()
}
