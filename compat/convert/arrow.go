//go:build !lite

package convert

import (
	"context"
	"iter"

	arrowarray "github.com/apache/arrow-go/v18/arrow/array"

	vxarrow "github.com/vortex/vortex/compat/arrow"
	"github.com/vortex/vortex/compat/parquet"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
)

func arrowPlugins() []registry.Plugin { return []registry.Plugin{parquet.Plugin(), vxarrow.Plugin()} }

// FromRecords returns the rows of Arrow records. Reading them releases the reader.
func FromRecords(records arrowarray.RecordReader, o Options) (*Input, error) {
	o = o.withDefaults()
	contents, err := vxarrow.ToContents(context.Background(), o.Registry, records)
	if err != nil {
		return nil, err
	}
	in := FromContents(contents, o)
	in.scanner = reader.FromArrays(in.dt, copied(in.batches), o.readerOptions()...) // a scan may keep what the reader reuses
	return in, nil
}

// Records returns the rows as Arrow records. The options apply to a [reader.Table].
func (in *Input) Records(ctx context.Context, options ...vxarrow.ScanOption) (arrowarray.RecordReader, error) {
	if table, ok := in.scanner.(reader.Table); ok {
		return vxarrow.Scan(ctx, table, append([]vxarrow.ScanOption{vxarrow.Select(in.selection...)}, options...)...)
	}
	metadata, err := in.Metadata(ctx)
	if err != nil {
		return nil, err
	}
	batches := func(yield func(array.Array, error) bool) {
		defer in.Close()
		in.kept(ctx)(yield)
	}
	return vxarrow.FromContents(ctx, in.options.Registry, &registry.Contents{DType: in.dt, Batches: batches, Metadata: metadata})
}

// copied yields a copy of each array.
func copied(arrays iter.Seq2[array.Array, error]) iter.Seq2[array.Array, error] {
	return mapped(arrays, func(a array.Array) (array.Array, error) {
		copies := builder.NewCopying(array.NewExec(context.Background(), format.Limits{}), a.DType())
		if err := copies.AppendArray(a); err != nil {
			return nil, err
		}
		return copies.Finish()
	})
}
