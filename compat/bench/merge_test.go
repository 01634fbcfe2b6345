package bench

import (
	"bytes"
	"context"
	"errors"
	"io"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
	"github.com/vortex/vortex/writer/folder"
)

// BenchmarkMerge merges files that are each sorted by ID, and whose rows alternate, into one.
func BenchmarkMerge(b *testing.B) {
	const files, n = 8, 1_000_000
	parts := make([][]order, files)
	for i, row := range orders(n) {
		parts[i%files] = append(parts[i%files], row)
	}
	b.Run("vortex", func(b *testing.B) {
		byID := expr.Col("ID").Asc()
		var inputs []reader.Part
		for _, rows := range parts {
			var file bytes.Buffer
			w, err := writer.NewRows[order](b.Context(), &file, writer.RecordOrder(byID))
			require.NoError(b, err)
			require.NoError(b, errors.Join(w.Write(rows...), w.Close()))
			inputs = append(inputs, reader.Part{Open: func(context.Context) (reader.Source, error) { return reader.Bytes(file.Bytes()), nil }})
		}
		for b.Loop() {
			table, err := reader.NewUnion(b.Context(), inputs)
			require.NoError(b, err)
			w, err := writer.New(b.Context(), io.Discard, table.DType(), writer.RecordOrder(byID))
			require.NoError(b, err)
			for batch, err := range table.Scan(b.Context(), reader.OrderBy(byID)) {
				require.NoError(b, err)
				require.NoError(b, w.Write(batch.Array))
				batch.Release()
			}
			require.NoError(b, w.Close())
			require.EqualValues(b, n, w.Summary().Rows)
		}
	})
	b.Run("parquet-go", func(b *testing.B) {
		byID := parquet.SortingColumns(parquet.Ascending("ID"))
		var inputs [][]byte
		for _, rows := range parts {
			var file bytes.Buffer
			require.NoError(b, parquet.Write(&file, rows, parquet.SortingWriterConfig(byID)))
			inputs = append(inputs, file.Bytes())
		}
		for b.Loop() {
			var groups []parquet.RowGroup
			for _, data := range inputs {
				file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
				require.NoError(b, err)
				groups = append(groups, file.RowGroups()...)
			}
			merged, err := parquet.MergeRowGroups(groups, parquet.SortingRowGroupConfig(byID))
			require.NoError(b, err)
			w := parquet.NewWriter(io.Discard, merged.Schema(), parquet.SortingWriterConfig(byID))
			written, err := w.WriteRowGroup(merged)
			require.NoError(b, errors.Join(err, w.Close()))
			require.EqualValues(b, n, written)
		}
	})
}

// BenchmarkPartitions writes a million rows, one call for each, into a thousand partitions. Run it alone under time -v for its memory.
func BenchmarkPartitions(b *testing.B) {
	rows := orders(10_000)
	for b.Loop() {
		w, err := folder.CreateRows[order](b.Context(), folder.Disk{}, b.TempDir(), folder.PartitionBy("Quantity"))
		require.NoError(b, err)
		for i := range 1_000_000 {
			row := rows[i%len(rows)]
			row.ID, row.Quantity = int64(i), int32(i*7919%1000)
			if err := w.Write(row); err != nil {
				b.Fatal(err)
			}
		}
		require.NoError(b, w.Close())
		require.Len(b, w.Files(), 1000)
	}
}
