package arrow_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vxarrow "github.com/vortex/vortex/compat/arrow"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/test/arrowtest"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

func open(t *testing.T, data []byte) *reader.File {
	file, err := reader.New(t.Context(), reader.Bytes(data))
	require.NoError(t, err)
	return file
}

func stored(t *testing.T, records ...arrow.RecordBatch) *reader.File {
	var data bytes.Buffer
	require.NoError(t, vxarrow.Write(t.Context(), &data, arrowtest.Reader(t, records...)))
	return open(t, data.Bytes())
}

func scan(t *testing.T, file *reader.File, options ...vxarrow.ScanOption) array.RecordReader {
	records, err := vxarrow.Scan(t.Context(), file, options...)
	require.NoError(t, err)
	return records
}

func TestEveryTypeComesBackAsItWentIn(t *testing.T) {
	metadata := arrow.MetadataFrom(map[string]string{"owner": "\xff"})
	for _, c := range arrowtest.Cases() {
		t.Run(c.Field.Name, func(t *testing.T) {
			record := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{c.Field}, &metadata), c.Record(t).Columns(), 3)
			file := stored(t, record, record.NewSlice(1, 3))
			back := scan(t, file, vxarrow.Recycle())
			assert.True(t, c.Field.Equal(back.Schema().Field(0)), "%s became %s", c.Field, back.Schema())
			assert.True(t, metadata.Equal(back.Schema().Metadata()))
			want := arrowtest.Rows(t, arrowtest.Reader(t, record, record.NewSlice(1, 3)))
			assert.Equal(t, want, arrowtest.Rows(t, back))
			assert.Equal(t, want[:2], arrowtest.Rows(t, scan(t, file, vxarrow.Select(reader.Limit(2)))))

			plain, err := vxarrow.ToSchema(file.DType())
			require.NoError(t, err)
			back = scan(t, file, vxarrow.PlainTypes())
			assert.True(t, plain.Equal(back.Schema()))
			assert.Len(t, arrowtest.Rows(t, back), len(want))
		})
	}
}

var smallDictionary = arrow.Field{Name: "d", Type: &arrow.DictionaryType{
	IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String, Ordered: true,
}}

func TestDictionariesKeepTheirOrder(t *testing.T) {
	levels := array.NewDictionaryArray(smallDictionary.Type,
		arrowtest.Array(t, arrow.PrimitiveTypes.Int8, `[2, 0]`), arrowtest.Array(t, arrow.BinaryTypes.String, `["low", "unused", "high"]`))
	back := scan(t, stored(t, arrowtest.Record(smallDictionary, levels)))
	defer back.Release()
	require.True(t, back.Next())
	assert.True(t, array.Equal(levels, back.RecordBatch().Column(0)), back.RecordBatch())
}

func TestBatchesSplitWhenIndicesRunOut(t *testing.T) {
	var records []arrow.RecordBatch
	for batch := range 3 {
		words := make([]string, 100)
		for i := range words {
			words[i] = fmt.Sprintf(`"%d-%d"`, batch, i)
		}
		records = append(records, arrowtest.Case{Field: smallDictionary, Values: "[" + strings.Join(words, ",") + "]"}.Record(t))
	}
	assert.Equal(t, arrowtest.Rows(t, arrowtest.Reader(t, records...)), arrowtest.Rows(t, scan(t, stored(t, records...), vxarrow.Recycle())))
}

func TestRetainedColumnsOutliveRecycling(t *testing.T) {
	values := make([]string, 20_000)
	for i := range values {
		values[i] = fmt.Sprint(i * i)
	}
	record := arrowtest.Case{Field: arrow.Field{Name: "n", Type: arrow.PrimitiveTypes.Int64}, Values: "[" + strings.Join(values, ",") + "]"}.Record(t)
	back := scan(t, stored(t, record), vxarrow.Recycle(), vxarrow.Select(reader.BatchRows(1024)))
	require.True(t, back.Next())
	kept := array.NewSlice(back.RecordBatch().Column(0), 0, 1000)
	assert.Len(t, arrowtest.Rows(t, back), len(values)-1024)
	assert.True(t, array.SliceEqual(kept, 0, 1000, record.Column(0), 0, 1000))
}

func TestBadRecordsFailTheFile(t *testing.T) {
	f := arrow.Field{Name: "n", Type: arrow.PrimitiveTypes.Int8}
	good := arrowtest.Case{Field: f, Values: `[1, 2]`}.Record(t)
	for message, bad := range map[string]arrowtest.Case{
		`column "n": a null in row 1 of non-nullable i8 (counting from row 2)`: {Field: f, Values: `[1, null]`},
		`the column "n" of date32`: {Field: arrow.Field{Name: "n", Type: arrow.FixedWidthTypes.Date32}, Values: `[1]`},
	} {
		w, err := vxarrow.NewWriter(t.Context(), new(bytes.Buffer), good.Schema())
		require.NoError(t, err)
		require.NoError(t, w.Write(good))
		require.ErrorContains(t, w.Write(bad.Record(t)), message)
		require.ErrorIs(t, w.Close(), format.ErrInvalid)
	}
}

// Each column gets another column's entry, and its own with a byte changed.
func TestTheEntryIsNotTrusted(t *testing.T) {
	random, cases := rand.New(rand.NewPCG(3, 4)), arrowtest.Cases()
	var previous []byte
	for _, c := range cases {
		c.Field.Name = "c"
		original := stored(t, c.Record(t))
		entry, err := original.Metadata(t.Context(), vxarrow.SchemaKey)
		require.NoError(t, err)
		rows, err := original.ReadAll(t.Context())
		require.NoError(t, err)
		damaged := slices.Clone(entry)
		damaged[random.IntN(len(damaged))] = byte('0' + random.IntN(10))

		for _, wrong := range [][]byte{previous, damaged} {
			var data bytes.Buffer
			w, err := writer.New(t.Context(), &data, rows.DType())
			require.NoError(t, err)
			require.NoError(t, w.Write(rows))
			require.NoError(t, w.SetMetadata(vxarrow.SchemaKey, wrong))
			require.NoError(t, w.Close())

			back := scan(t, open(t, data.Bytes()))
			dt, err := vxarrow.FromSchema(nil, back.Schema())
			require.NoError(t, err)
			assert.True(t, dt.Equal(rows.DType()), "%s became %s", rows.DType(), dt)
			if !back.Next() { // as when the values are not of a claimed fixed size
				require.ErrorIs(t, back.Err(), format.ErrInvalid)
			}
			back.Release()
		}
		previous = entry
	}
}
