// Package arrowtest makes Arrow data of every type that Vortex holds, for tests.
package arrowtest

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/bridge/arrowconv"
)

// Array returns the array of a JSON list. Extension values are given as their storage.
func Array(tb testing.TB, t arrow.DataType, values string) arrow.Array {
	tb.Helper()
	a, _, err := array.FromJSON(memory.NewGoAllocator(), arrowconv.StorageOf(t), strings.NewReader(values))
	require.NoError(tb, err, "%s", t)
	if ext, ok := t.(arrow.ExtensionType); ok {
		return array.NewExtensionArrayWithStorage(ext, a)
	}
	return a
}

// Record returns the record of one column.
func Record(f arrow.Field, a arrow.Array) arrow.RecordBatch {
	return array.NewRecordBatch(arrow.NewSchema([]arrow.Field{f}, nil), []arrow.Array{a}, int64(a.Len()))
}

// Reader returns a reader of records that have one schema.
func Reader(tb testing.TB, records ...arrow.RecordBatch) array.RecordReader {
	tb.Helper()
	r, err := array.NewRecordReader(records[0].Schema(), records)
	require.NoError(tb, err)
	return r
}

// Rows returns each remaining row as JSON, and releases the reader.
func Rows(tb testing.TB, records array.RecordReader) []string {
	tb.Helper()
	defer records.Release()
	var text strings.Builder
	for records.Next() {
		require.NoError(tb, array.RecordToJSON(records.RecordBatch(), &text))
	}
	require.NoError(tb, records.Err())
	return strings.Split(strings.TrimSpace(text.String()), "\n")
}

// AssertSame checks that got is well formed, and has the type and values of want.
func AssertSame(tb testing.TB, want, got arrow.Array) {
	tb.Helper()
	require.NoError(tb, array.ValidateFull(got))
	assert.True(tb, arrow.TypeEqual(want.DataType(), got.DataType(), arrow.CheckMetadata()), "%s became %s", want.DataType(), got.DataType())
	require.Equal(tb, want.Len(), got.Len())
	if want.Len() == 0 {
		return
	}
	wantText, err := want.MarshalJSON()
	require.NoError(tb, err)
	gotText, err := got.MarshalJSON()
	require.NoError(tb, err)
	assert.Equal(tb, string(wantText), string(gotText))
}

// Case is a column of three rows.
type Case struct {
	Field  arrow.Field
	Values string
}

// Record returns the case as a table.
func (c Case) Record(tb testing.TB) arrow.RecordBatch {
	tb.Helper()
	return Record(c.Field, Array(tb, c.Field.Type, c.Values))
}

// Cases returns a column of each type.
func Cases() []Case {
	var cases []Case
	add := func(values string, types ...arrow.DataType) {
		for _, t := range types {
			cases = append(cases, Case{arrow.Field{Name: t.String(), Type: t, Nullable: true}, values})
		}
	}
	extension := func(name, metadata string, storage arrow.DataType, values string) {
		cases = append(cases, Case{arrowconv.WithExtension(arrow.Field{Name: name, Type: storage, Nullable: true}, name, metadata), values})
	}
	numbers, fixed, text := arrow.PrimitiveTypes, arrow.FixedWidthTypes, arrow.BinaryTypes

	add(`[null, null, null]`, arrow.Null)
	add(`[true, null, false]`, fixed.Boolean)
	add(`[1, null, 100]`, numbers.Int8, numbers.Int16, numbers.Int32, numbers.Int64, numbers.Uint8, numbers.Uint16,
		numbers.Uint32, numbers.Uint64, fixed.Float16, numbers.Float32, numbers.Float64)
	add(`["-1.25", null, "99.99"]`, &arrow.Decimal32Type{Precision: 4, Scale: 2}, &arrow.Decimal64Type{Precision: 18, Scale: 2},
		&arrow.Decimal128Type{Precision: 15, Scale: 2}, &arrow.Decimal128Type{Precision: 38, Scale: 2},
		&arrow.Decimal256Type{Precision: 5, Scale: 2}, &arrow.Decimal256Type{Precision: 76, Scale: 2})
	add(`["é", null, "longer than twelve bytes"]`, text.String, text.LargeString, text.StringView,
		&arrow.DictionaryType{IndexType: numbers.Int8, ValueType: text.String, Ordered: true},
		arrow.RunEndEncodedOf(numbers.Int16, text.String))
	add(`["/wAB", null, "AAEC"]`, text.Binary, text.LargeBinary, text.BinaryView, &arrow.FixedSizeBinaryType{ByteWidth: 3})
	add(`["1969-07-20", null, "2024-02-29"]`, fixed.Date32, fixed.Date64)
	add(`["00:00:01", null, "23:59:59"]`, fixed.Time32s, fixed.Time32ms, fixed.Time64us, fixed.Time64ns)
	add(`[-1000000, null, 2000000]`, &arrow.TimestampType{Unit: arrow.Second},
		fixed.Timestamp_ns, &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "+02:00"})
	add(`[-5, null, 90]`, fixed.Duration_s, fixed.Duration_ns, &arrow.DictionaryType{IndexType: numbers.Uint32, ValueType: numbers.Int64})
	add(`[{"months": 3}, null, {"months": -1}]`, fixed.MonthInterval)
	add(`[{"days": 3, "milliseconds": -4}, null, {"days": 1, "milliseconds": 2}]`, fixed.DayTimeInterval)
	add(`[{"months": 1, "days": 2, "nanoseconds": -3}, null, {"months": 4, "days": 5, "nanoseconds": 6}]`, fixed.MonthDayNanoInterval)
	add(`[["a", null], null, ["b", "a"]]`, arrow.ListOf(text.String), arrow.LargeListOf(text.StringView), arrow.ListViewOf(text.String),
		arrow.LargeListViewOf(text.String), arrow.FixedSizeListOf(2, text.String),
		arrow.ListOf(&arrow.DictionaryType{IndexType: numbers.Int16, ValueType: text.String}))
	add(`[[{"key": "a", "value": 1}, {"key": "b", "value": null}], null, []]`, arrow.MapOf(text.String, numbers.Int32))
	add(`[{"s": "x", "n": {"d": "1.5"}}, null, {"s": "y", "n": null}]`, arrow.StructOf(
		arrow.Field{Name: "s", Type: text.String, Metadata: arrow.MetadataFrom(map[string]string{"PARQUET:field_id": "7"})},
		arrow.Field{Name: "n", Nullable: true, Type: arrow.StructOf(arrow.Field{Name: "d", Type: &arrow.Decimal128Type{Precision: 3, Scale: 1}})}))

	add(`["AAECAwQFBgcICQoLDA0ODw==", null, "/////////////////////w=="]`, extensions.NewUUIDType())
	add(`[{"metadata": "AQAA", "value": "DCo="}, null, {"metadata": "AQAA", "value": "BA=="}]`, extensions.NewDefaultVariantType())
	extension("arrow.json", "", text.String, `["{\"a\": 1}", null, "[]"]`)
	extension("arrow.fixed_shape_tensor", `{"shape":[1,2],"permutation":[1,0]}`, arrow.FixedSizeListOf(2, numbers.Float32), `[[1, 2], null, [3, 4]]`)
	point := arrow.StructOf(arrow.Field{Name: "x", Type: numbers.Float64}, arrow.Field{Name: "y", Type: numbers.Float64})
	extension("geoarrow.linestring", `{"crs":"EPSG:4326"}`, arrow.ListOfNonNullable(point), `[[{"x": 1, "y": 2}, {"x": 3, "y": 4}], null, []]`)
	extension("example.money", "\xffEUR", numbers.Int64, `[1, null, 2]`)
	return cases
}
