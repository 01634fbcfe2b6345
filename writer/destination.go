package writer

import (
	"context"
	"io"

	"github.com/vortex/vortex/format/dtype"
)

// Destination is a place where a file appears whole or not at all, such as an upload.
type Destination interface {
	io.Writer
	// Commit puts what was written in its place.
	Commit() error
	// Discard gives it up, unless it has been committed.
	Discard()
}

// Into is [New] for a destination, which closing commits and any failure discards.
func Into(ctx context.Context, dest Destination, dt dtype.DType, opts ...Option) (*Writer, error) {
	w, err := New(ctx, dest, dt, opts...)
	if err != nil {
		dest.Discard()
		return nil, err
	}
	w.file = dest
	return w, nil
}
