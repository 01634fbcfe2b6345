package exttype_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/plugins/exttype/json"
	"github.com/vortex/vortex/plugins/exttype/temporal"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

func fileOf(t *testing.T, column array.Array, options ...writer.Option) *reader.File {
	var data bytes.Buffer
	table := must(array.Table(array.Child{Name: "c", Array: column}))
	w := must(writer.New(t.Context(), &data, table.DType(), options...))
	require.NoError(t, w.Write(table))
	require.NoError(t, w.Close())
	return must(reader.New(t.Context(), reader.Bytes(data.Bytes())))
}

func count(t *testing.T, file *reader.File, filter string, options ...reader.ScanOption) string {
	rows, err := file.ReadAll(t.Context(), append(options, reader.Where(must(expr.Parse(filter))))...)
	if err != nil {
		require.ErrorIs(t, err, format.ErrInvalid)
		return "refused"
	}
	return fmt.Sprint(rows.Len())
}

func TestFiltersGiveOneAnswerPrunedOrNot(t *testing.T) {
	const run, last = 256, 32 * 256 // the last value dominates, as a sparse array needs
	x := array.NewExec(t.Context(), format.Limits{})
	positions := slices.Concat(make([]uint8, run), slices.Repeat([]uint8{1}, run), slices.Repeat([]uint8{2}, last))
	// Each filter suits some types, and picks their last value.
	byType := map[string]string{
		"date[days]": "c > DATE '2024-02-28'", "date[ms]": "c = TIMESTAMP '2024-02-29 00:00:00'", "time[s]": "c > TIME '23:59:58.5'",
		"timestamp[us, +02:00]": "c >= TIMESTAMP '1970-01-01 00:00:02'", "duration[s]": "c = INTERVAL '1m30s'",
		"uuid": "c > UUID '80000000-0000-0000-0000-000000000000'", "json": "ext_storage(c) = '[]'",
	}
	for _, sample := range samples(t, x) {
		dt := sample.DType().AsNonNullable()
		want := map[string]string{"c IS NULL": fmt.Sprint(run), "c > 5": "refused", "c = '[]'": "refused"}
		if filter, ok := byType[dt.String()]; ok {
			want[filter] = fmt.Sprint(last)
			delete(byType, dt.String())
		}
		column := must(compute.Take(x, sample, array.FromSlice(positions)))
		ways := []writer.Option{writer.NoCompress(), writer.Compact()}
		if dt.Storage().IsInteger() {
			ways = append(ways, writer.Scheme("c", "dict"), writer.Scheme("c", "runend"), writer.Scheme("c", "sparse"))
		}
		for _, way := range ways {
			file := fileOf(t, column, way, writer.ZoneRows(run))
			for filter, rows := range want {
				assert.Equal(t, rows, count(t, file, filter), "%s on %s", filter, dt)
				assert.Equal(t, rows, count(t, file, filter, reader.NoPruning()), "%s on %s", filter, dt)
			}
		}
	}
	assert.Empty(t, byType)
}

func TestBadValuesInFilesFailWhenRead(t *testing.T) {
	x := array.NewExec(t.Context(), format.Limits{})
	for _, bad := range []*array.Wrapper{
		must(array.TrustedWrap(must(temporal.Time(temporal.Seconds)), array.FromSlice([]int32{1, 86400}))),
		must(array.TrustedWrap(json.DType(), must(array.NewBytes(x, json.DType().Storage(), []byte("1{"), []uint32{0, 1, 2}, array.Validity{})))),
	} {
		// An opaque type of the same ID lets the writer store what the real one would not.
		ext := bad.DType().Ext()
		opaque := must(array.TrustedWrap(dtype.Opaque(ext.ID(), ext.Metadata(), ext.Storage()), bad.Storage()))
		_, err := fileOf(t, opaque).ReadAll(t.Context())
		require.ErrorIs(t, err, format.ErrCorrupt, bad.DType())
	}
}
