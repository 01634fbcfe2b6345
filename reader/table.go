package reader

import (
	"context"
	"iter"

	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/registry"
)

// Table is rows that can be scanned any number of times: a [File], or a [Union] of files.
type Table interface {
	DType() dtype.DType
	NumRows() int64
	Registry() *registry.Registry
	Metadata(ctx context.Context, key string) ([]byte, error)
	ScanDType(opts ...ScanOption) (dtype.DType, error)
	Scan(ctx context.Context, opts ...ScanOption) iter.Seq2[*Batch, error]

	// sealed keeps other packages from implementing the interface, so that it can grow.
	sealed()
}

func (*File) sealed()  {}
func (*Union) sealed() {}
