// Package atomicfile writes a file that appears whole or not at all.
package atomicfile

import "io"

// File is a file that is not yet in its place.
type File interface {
	io.Writer
	// Commit syncs the file and puts it in its place, replacing any that is there.
	Commit() error
	// Discard removes the file, unless it has been committed.
	Discard()
}
