package writer

import (
	"context"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/support/atomicfile"
)

// Create is [New] for the file at path. The file appears, synced, when the writer is
// closed, and replaces any that is there. A failure leaves the old one as it was.
func Create(ctx context.Context, path string, dt dtype.DType, opts ...Option) (*Writer, error) {
	w, err := New(ctx, nil, dt, opts...)
	if err != nil {
		return nil, err
	}
	file, err := atomicfile.Create(path)
	if err != nil {
		w.Abort()
		return nil, ioError(err)
	}
	w.sink.w, w.file = file, file
	return w, nil
}

// WriteFile writes the rows of a to the file at path, as [Create] does.
func WriteFile(ctx context.Context, path string, a array.Array, opts ...Option) error {
	w, err := Create(ctx, path, a.DType(), opts...)
	if err != nil {
		return err
	}
	if err := w.Write(a); err != nil {
		return err
	}
	return w.Close()
}
