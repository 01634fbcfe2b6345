package parquet_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/parquet"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/bridge/arrowconv"
	"github.com/vortex/vortex/internal/test/arrowtest"
)

func write(t *testing.T, records ...arrow.RecordBatch) []byte {
	var file bytes.Buffer
	require.NoError(t, parquet.Write(t.Context(), &file, arrowtest.Reader(t, records...)))
	return file.Bytes()
}

func read(t *testing.T, file []byte) arrowarray.RecordReader {
	records, err := parquet.Read(t.Context(), bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	return records
}

func TestEveryTypeComesBack(t *testing.T) {
	coarser := map[string]string{"date64": "date32", "time32[s]": "time32[ms]", "timestamp[s]": "timestamp[ms]"}
	for _, c := range arrowtest.Cases() {
		t.Run(c.Field.Name, func(t *testing.T) {
			record := c.Record(t)
			back := read(t, write(t, record, record.NewSlice(1, 3)))
			got := back.Schema().Field(0)
			if want, ok := coarser[c.Field.Name]; ok {
				assert.Equal(t, want, got.Type.String())
			} else {
				assert.Equal(t, c.Field.Type.String(), strings.ReplaceAll(got.Type.String(), "element", "item"))
			}
			wantName, wantMetadata, _ := arrowconv.ExtensionOf(c.Field)
			name, metadata, _ := arrowconv.ExtensionOf(got)
			assert.Equal(t, wantName+wantMetadata, name+metadata)
			assert.Equal(t, arrowtest.Rows(t, arrowtest.Reader(t, record, record.NewSlice(1, 3))), arrowtest.Rows(t, back))
		})
	}
}

func TestWhatParquetCannotHoldIsRefusedByName(t *testing.T) {
	record := arrowtest.Case{Field: arrow.Field{Name: "e", Type: arrow.StructOf()}, Values: `[{}]`}.Record(t)
	err := parquet.Write(t.Context(), new(bytes.Buffer), arrowtest.Reader(t, record))
	require.ErrorIs(t, err, format.ErrUnsupported)
	require.ErrorContains(t, err, `column "e"`)
}

func TestFileCutShortIsAnError(t *testing.T) {
	file := write(t, arrowtest.Cases()[2].Record(t))
	for size := range len(file) {
		_, err := parquet.Read(t.Context(), bytes.NewReader(file), int64(size))
		require.ErrorContains(t, err, "Parquet file")
	}
}
