package parquet

import (
	"context"

	vxarrow "github.com/vortex/vortex/compat/arrow"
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
	var s source
	if in.Remote {
		s.tuning = reader.Network()
	}
	records, err := s.records(ctx, section)
	if err != nil {
		return nil, err
	}
	return vxarrow.ToContents(ctx, in.Registry, records)
}

func writeContents(ctx context.Context, out registry.FormatOutput, contents *registry.Contents) error {
	records, err := vxarrow.FromContents(ctx, out.Registry, contents)
	if err != nil {
		return err
	}
	defer records.Release()
	return Write(ctx, out, records)
}
