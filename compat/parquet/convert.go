package parquet

import (
	"context"
	"io"

	vxarrow "github.com/vortex/vortex/compat/arrow"
	"github.com/vortex/vortex/reader"
)

// ToVortex writes the Parquet file in r, of the given size, to w as a Vortex file.
func ToVortex(ctx context.Context, w io.Writer, r io.ReaderAt, size int64, options ...vxarrow.WriterOption) error {
	records, err := Read(ctx, r, size)
	if err != nil {
		return err
	}
	defer records.Release()
	return vxarrow.Write(ctx, w, records, options...)
}

// FromVortex writes a scan of a Vortex file to w as a Parquet file.
func FromVortex(ctx context.Context, w io.Writer, file reader.Table, options ...vxarrow.ScanOption) error {
	records, err := vxarrow.Scan(ctx, file, options...)
	if err != nil {
		return err
	}
	defer records.Release()
	return Write(ctx, w, records)
}
