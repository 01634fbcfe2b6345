package parquet

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	vxarrow "github.com/vortex/vortex/compat/arrow"
	"github.com/vortex/vortex/internal/bridge/arrowconv"
	"github.com/vortex/vortex/internal/support/ordered"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/registry"
)

// Plugin returns the file format "parquet".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:          "parquet",
		FormatReaders: []registry.FormatReader{{Name: "parquet", Read: readContents}},
		FormatWriters: []registry.FormatWriter{{Name: "parquet", Write: writeContents}},
	}
}

func readContents(ctx context.Context, in registry.FormatInput) (*registry.Contents, error) {
	section, err := in.Section()
	if err != nil {
		return nil, err
	}
	var tuning reader.IOSettings
	if in.Remote {
		tuning = reader.Network()
	}
	s, err := open(ctx, section, tuning)
	if err != nil {
		return nil, err
	}
	for _, note := range s.losses() {
		in.Note(note)
	}
	// The next record is decoded while this one is used.
	ahead := ordered.Map(s.stored(ctx), 1, func(record arrow.RecordBatch) (arrow.RecordBatch, error) { return record, nil })
	return vxarrow.ToContents(ctx, in.Registry, arrowconv.NewRecords(s.schema, ahead))
}

func writeContents(ctx context.Context, out registry.FormatOutput, contents *registry.Contents) error {
	records, err := vxarrow.FromContents(ctx, out.Registry, contents, vxarrow.Recycle())
	if err != nil {
		return err
	}
	defer records.Release()
	return Write(ctx, out, records)
}
