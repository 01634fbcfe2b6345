package reader_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

func TestNumbersBeyondAFloatTypeMatchNoRow(t *testing.T) {
	inf := math.Inf(1)
	for _, ptype := range []dtype.PType{dtype.F16, dtype.F32, dtype.F64} {
		var values []scalar.Scalar
		for _, v := range []float64{-inf, 0, 1, inf} {
			values = append(values, scalar.Float(ptype.DType(), v))
		}
		f := Open(t, Write(t, Must(array.Table(array.Child{Name: "f", Array: FromScalars(t, ptype.DType(), values)}))))
		huge := map[dtype.PType]string{dtype.F16: "70000", dtype.F32: "1e39", dtype.F64: "1e400"}[ptype]
		for filter, want := range map[string]int64{
			"f = H": 0, "f = -H": 0, "f IN (H, 1)": 1, "f != H": 4, "f <= H": 3, "f > H": 1, "f >= -H": 3, "f < -H": 1,
			"f = 1e-400": 0, "f < 1e-400": 2, "f > -1e-400": 3, "f = 'Infinity'": 1,
		} {
			e := Must(expr.Parse(strings.ReplaceAll(filter, "H", huge)))
			assert.Equal(t, want, Must(f.Count(t.Context(), reader.Where(e))), "%s on %s", e, ptype)
		}
	}
}

func TestHugeTuningValues(t *testing.T) {
	f := Open(t, Write(t, array.FromSlice([]int32{1, 2, 3})))
	got := Read(t, f, reader.Concurrency(math.MaxInt), reader.BatchRows(math.MaxInt), reader.Limit(math.MaxInt64))
	assert.Equal(t, []string{"1", "2", "3"}, Strings(t, got))
}

func TestNumbersChecksTheTypeAndGivesNulls(t *testing.T) {
	f := Open(t, Write(t, Must(writer.Column(t.Context(), []struct{ N *int64 }{{new(int64(7))}, {nil}}))))
	for batch, err := range f.Scan(t.Context()) {
		require.NoError(t, err)
		_, _, err = reader.Numbers[int32](batch, "N")
		require.ErrorIs(t, err, format.ErrInvalid)
		_, _, err = reader.Numbers[float64](batch, "N")
		require.ErrorContains(t, err, "i64")
		values, valid, err := reader.Numbers[int64](batch, "N")
		require.NoError(t, err)
		assert.Equal(t, []int64{7, 0}, values)
		assert.Equal(t, []int{1}, slices.Collect(valid.Nulls()))
	}
}

func TestRowsAreKeptByTheWriterThatTheyEmbed(t *testing.T) {
	var file bytes.Buffer
	w := Must(writer.NewRows[int32](t.Context(), &file))
	require.NoError(t, w.Write(1, 2))
	require.NoError(t, w.Writer.Write(array.FromSlice([]int32{3})))
	require.NoError(t, w.Write(4))
	require.NoError(t, w.Writer.Close())
	assert.Equal(t, []int32{1, 2, 3, 4}, Must(reader.Collect[int32](t.Context(), Open(t, file.Bytes()))))
}

func TestShuffledListsCostOnlyWhatTheyHold(t *testing.T) {
	const n = 100_000
	lists := make([][]string, n)
	for i := range lists {
		lists[i] = []string{fmt.Sprint("element number ", i)}
	}
	order := make([]int64, n)
	for i, row := range rand.New(rand.NewPCG(1, 2)).Perm(n) {
		order[i] = int64(row)
	}
	stored := Read(t, Open(t, Write(t, Must(writer.Column(t.Context(), lists)))), reader.Encoded())
	shuffled := Must(compute.Take(Exec(t), stored, array.FromSlice(order)))
	few := array.Select(shuffled, array.Range(0, 100))
	assert.Equal(t, 100, Must(array.DecodeAll(Exec(t), few)).(*array.List).Elements().Len())
	assert.Equal(t, 200, Must(builder.Concat(Exec(t), few.DType(), few, few)).(*array.List).Elements().Len())

	got := Must(reader.Collect[[]string](t.Context(), Open(t, Write(t, shuffled))))
	require.Len(t, got, n)
	for i, row := range order {
		if !slices.Equal(lists[row], got[i]) {
			require.Equal(t, lists[row], got[i])
		}
	}
}
