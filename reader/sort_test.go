package reader_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// orderedTable returns random columns, of which k0 and k1 can be ordered, and the rows as scalars.
func orderedTable(t *testing.T, r *rand.Rand, n int) (array.Array, []scalar.Scalar) {
	var columns []array.Child
	for len(columns) < 3 {
		if dt := RandomDType(r, 2); dt.Ordered() || len(columns) == 2 {
			columns = append(columns, array.Child{Name: fmt.Sprint("k", len(columns)), Array: FromScalars(t, dt, RandomValues(r, dt, n))})
		}
	}
	table := Must(array.Table(columns...))
	return table, Scalars(t, table)
}

func randomOrder(r *rand.Rand) (order []expr.Ordering) {
	for i := range 1 + r.IntN(2) {
		order = append(order, expr.Ordering{Value: expr.Value(expr.Col(fmt.Sprint("k", i))), Descending: r.IntN(2) == 0, NullsFirst: r.IntN(2) == 0})
	}
	return order
}

func sortedRows(rows []scalar.Scalar, order []expr.Ordering) []scalar.Scalar {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b scalar.Scalar) int {
		for i, o := range order {
			x, y := a.Items()[i], b.Items()[i]
			if nulls := x.IsNull() || y.IsNull(); nulls && o.NullsFirst || !nulls && o.Descending {
				x, y = y, x
			}
			if order := scalar.CompareStorage(x, y); order != 0 {
				return order
			}
		}
		return 0
	})
}

func unionOf(t *testing.T, files [][]byte, opts ...reader.Option) *reader.Union {
	var parts []reader.Part
	for i, file := range files {
		parts = append(parts, reader.Part{Name: fmt.Sprint("file ", i), Open: func(context.Context) (reader.Source, error) { return reader.Bytes(file), nil }})
	}
	return Must(reader.NewUnion(t.Context(), parts, opts...))
}

func scanAll(t *testing.T, table reader.Table, opts ...reader.ScanOption) array.Array {
	var parts []array.Array
	for batch, err := range table.Scan(t.Context(), opts...) {
		require.NoError(t, err)
		parts = append(parts, batch.Array)
	}
	return Must(builder.Concat(Exec(t), Must(table.ScanDType(opts...)), parts...))
}

func TestEveryWayOfSortingIsStable(t *testing.T) {
	Seeded(t, 25, func(t *testing.T, r *rand.Rand) {
		table, rows := orderedTable(t, r, OneOf(r, 0, 1, 100, 3000))
		order, memory := randomOrder(r), OneOf(r, 1, 400<<10, 0)
		want := sortedRows(rows, order)
		f := Open(t, Write(t, table, writer.ZoneRows(128)))
		RequireValues(t, want, Read(t, f, reader.OrderBy(order...), reader.Memory(memory)))

		var plain, sorted [][]byte
		for start := 0; start == 0 || start < len(rows); start += 700 {
			part := array.Select(table, array.Range(start, min(len(rows), start+700)))
			plain = append(plain, Write(t, part, writer.ZoneRows(128)))
			sorted = append(sorted, Write(t, part, writer.SortBy(order...), writer.SortMemory(memory)))
		}
		assert.Equal(t, fmt.Sprint(order), fmt.Sprint(Must(Open(t, sorted[0]).Order(t.Context()))))
		RequireValues(t, want, scanAll(t, unionOf(t, sorted), reader.OrderBy(order...), reader.Memory(memory)))

		limit := OneOf(r, 1, 7, 300, 9000)
		for _, from := range []reader.Table{f, unionOf(t, plain), unionOf(t, sorted)} {
			RequireValues(t, want[:min(limit, len(want))], scanAll(t, from, reader.OrderBy(order...), reader.Limit(int64(limit)), reader.Memory(memory)))
		}
	})
}

type reading struct {
	At      int64
	Station string
	Value   *float64
}

func readings(t *testing.T, n int) array.Array {
	rows := make([]reading, n)
	for i := range rows {
		rows[i] = reading{int64(n/2 - max(i-n/2, n/2-i)), fmt.Sprint("station ", i%3), new(float64(i))}
	}
	rows[0].Value = nil
	return Must(writer.Column(t.Context(), rows))
}

func TestTheTopRowsSkipZones(t *testing.T) {
	f := Open(t, Write(t, readings(t, 20_000), writer.ZoneRows(500)))
	var report reader.Report
	var positions []int64
	for batch, err := range f.Scan(t.Context(), reader.OrderBy(expr.Col("At").Desc()), reader.Limit(3), reader.WithPositions(), reader.ReportTo(&report)) {
		require.NoError(t, err)
		positions = append(positions, batch.Positions...)
	}
	assert.Equal(t, []int64{10_000, 9_999, 10_001}, positions)
	assert.EqualValues(t, 38, report.ZonesSkipped)
	assert.EqualValues(t, 3, report.Rows)
}

func TestOnlyAnOrderThatHoldsIsRecorded(t *testing.T) {
	rows := Read(t, Open(t, Write(t, readings(t, 3000))), reader.OrderBy(expr.Col("Station").Desc()))
	for keys, want := range map[string]string{
		"Station DESC, Value":             "[Station DESC]",
		"gone, Station DESC":              "[Station DESC]",
		"Station, Value":                  "[]",
		"Station DESC, Value NULLS FIRST": "[Station DESC Value NULLS FIRST]",
	} {
		f := Open(t, Write(t, rows, writer.RecordOrder(Must(expr.ParseOrder(keys))...), writer.ZoneRows(100)))
		assert.Equal(t, want, fmt.Sprint(Must(f.Order(t.Context()))), keys)
	}
}

func TestSpillsLeaveNothing(t *testing.T) {
	f, dir := Open(t, Write(t, readings(t, 20_000))), t.TempDir()
	t.Setenv("TMPDIR", dir)
	for _, err := range f.Scan(t.Context(), reader.OrderBy(expr.Col("At").Asc()), reader.Memory(1)) {
		require.NoError(t, err)
		break
	}
	assert.Empty(t, Must(os.ReadDir(dir)))
	if runtime.GOOS != "windows" {
		t.Setenv("TMPDIR", filepath.Join(dir, "missing"))
		_, err := f.ReadAll(t.Context(), reader.OrderBy(expr.Col("At").Asc()), reader.Memory(1))
		require.ErrorIs(t, err, format.ErrIO)
	}
}
