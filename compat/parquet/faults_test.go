package parquet_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vxarrow "github.com/vortex/vortex/compat/arrow"
	"github.com/vortex/vortex/compat/convert"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
)

func fixture(t *testing.T, name string) []byte {
	data, err := os.ReadFile(filepath.Join("../../fixtures/faults", name))
	require.NoError(t, err)
	return data
}

func turn(t *testing.T, data []byte, from, to convert.Format) (_ []byte, notes string, _ error) {
	input, err := convert.Open(t.Context(), reader.Bytes(data), from, convert.Options{Note: func(note string) { notes += note }})
	if err != nil {
		return nil, "", err
	}
	var out bytes.Buffer
	err = input.Write(t.Context(), &out, to)
	return out.Bytes(), notes, err
}

// The values are those that pyarrow reads, except that it overflows on the year 9999.
func TestUnusualFilesRead(t *testing.T) {
	for _, c := range []struct{ name, want, note string }{
		{"two_level_list.parquet", `{"a":[[7,8],[9]]}`, ""},
		{"int96.parquet", `{"t":"2020-01-01T06:00:00"}`, ""},
		{"int96_year_9999.parquet", `{"valid_to":"2020-01-01T00:00:00"} {"valid_to":"9999-12-31T00:00:00"}`, ""},
		{"fixed_prefixes.parquet", `{"b":"YWJj","d":1.50} {"b":null,"d":-2.25} {"b":"YWJk","d":null}`, ""},
		{"lz4_hadoop.parquet", `{"a":7} {"a":8} {"a":9}`, ""},
		{"empty_v2_page.parquet", `{"a":null} {"a":null}`, ""},
		{"unknown_logical_type.parquet", `{"a":7} {"a":8} {"a":9}`, "unknown"},
		{"interval.parquet", `{"iv":"AAAAAAMAAAAAAAAA"}`, "INTERVAL"},
		{"geometry.parquet", `{"g":"AQEAAAAAAAAAAADwPwAAAAAAAABA"}`, "coordinate system"},
		{"before_0_15.arrows", `{"a":1} {"a":2}`, ""},
	} {
		got, notes, err := turn(t, fixture(t, c.name), convert.Format(filepath.Ext(c.name)[1:]), convert.JSONLines)
		require.NoError(t, err, c.name)
		assert.Equal(t, c.want, strings.Join(strings.Fields(string(got)), " "), c.name)
		assert.Contains(t, notes, c.note, c.name)
	}
}

func TestADamagedPageIsAnError(t *testing.T) {
	_, _, err := turn(t, fixture(t, "bad_page_crc.parquet"), convert.Parquet, convert.CSV)
	require.ErrorIs(t, err, format.ErrChecksum)
}

func TestNarrowIndicesWidenWhenDictionariesJoin(t *testing.T) {
	data := fixture(t, "int8_dictionaries.parquet")
	want, _, err := turn(t, data, convert.Parquet, convert.CSV)
	require.NoError(t, err)
	require.Equal(t, 1201, bytes.Count(want, []byte("\n")))
	for _, f := range []convert.Format{convert.Parquet, convert.Arrow} {
		copied, _, err := turn(t, data, convert.Parquet, f)
		require.NoError(t, err)
		got, _, err := turn(t, copied, f, convert.CSV)
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got))
		if f == convert.Parquet {
			assert.Contains(t, read(t, copied).Schema().String(), "indices=int32")
		}
	}
}

func TestEveryNaNKeepsItsBits(t *testing.T) {
	bits := []uint64{0x7ff8000000000001, 0xfff8000000000002, 0, 1 << 63}
	values := make([]float64, len(bits))
	for i := range bits {
		values[i] = math.Float64frombits(bits[i])
	}
	table := testkit.Must(array.Table(array.Child{Name: "f", Array: array.FromSlice(values)}))
	record := testkit.Must(vxarrow.ToRecord(testkit.Exec(t), table, testkit.Must(vxarrow.ToSchema(table.DType()))))
	back := read(t, write(t, record))
	require.True(t, back.Next())
	column, _ := back.RecordBatch().Column(0).(*arrowarray.Float64)
	assert.Equal(t, bits, arrow.Uint64Traits.CastFromBytes(arrow.Float64Traits.CastToBytes(column.Float64Values())))
}

func TestALongValueThatRepeatsComesInSmallBatches(t *testing.T) {
	records := read(t, fixture(t, "long_repeated_text.parquet"))
	defer records.Release()
	require.True(t, records.Next())
	first := records.RecordBatch()
	assert.Less(t, int(first.NumRows())*len(first.Column(0).ValueStr(0)), 16<<20)
}
