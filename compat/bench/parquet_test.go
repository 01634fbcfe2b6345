package bench

import (
	"path/filepath"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/stretchr/testify/require"
)

// BenchmarkArrowGoParquet scans the tables that race.py has made, on all cores.
func BenchmarkArrowGoParquet(b *testing.B) {
	for _, table := range []string{"lineitem", "flights", "cities"} {
		b.Run(table, func(b *testing.B) {
			for b.Loop() {
				scanParquet(b, filepath.Join("..", "..", "build", "bench", "data", table+".parquet"))
			}
		})
	}
}

func scanParquet(b *testing.B, path string) {
	f, err := file.OpenParquetFile(path, false)
	require.NoError(b, err)
	defer func() { require.NoError(b, f.Close()) }()
	columns, err := pqarrow.NewFileReader(f, pqarrow.ArrowReadProperties{Parallel: true, BatchSize: 32768}, memory.DefaultAllocator)
	require.NoError(b, err)
	records, err := columns.GetRecordReader(b.Context(), nil, nil)
	require.NoError(b, err)
	defer records.Release()
	var rows int64
	for records.Next() {
		rows += records.RecordBatch().NumRows()
	}
	require.Equal(b, f.NumRows(), rows)
}
