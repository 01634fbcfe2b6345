package reader_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

func selecting(text string) reader.ScanOption { return reader.Select(Must(expr.ParseSelect(text))...) }
func grouping(text string) reader.ScanOption  { return reader.GroupBy(Must(expr.ParseList(text))...) }
func ordering(text string) reader.ScanOption  { return reader.OrderBy(Must(expr.ParseOrder(text))...) }

func TestGroupsOfAnyType(t *testing.T) {
	Seeded(t, 40, func(t *testing.T, r *rand.Rand) {
		table, rows := orderedTable(t, r, OneOf(r, 0, 1, 100, 3000))
		got := Scalars(t, Read(t, Open(t, Write(t, table)),
			selecting("k0, count(*), count(k1), count(DISTINCT k1), min(k1), max(k1)"), grouping("k0"),
			reader.Memory(OneOf(r, 1, 0)), reader.BatchRows(OneOf(r, 256, 0))))
		rows = sortedRows(rows, Must(expr.ParseOrder("k0, k1")))
		for _, group := range got {
			var values []scalar.Scalar
			n := 0
			for ; n < len(rows) && scalar.CompareStorage(rows[n].Items()[0], group.Items()[0]) == 0; n++ {
				if v := rows[n].Items()[1]; !v.IsNull() {
					values = append(values, v)
				}
			}
			rows = rows[n:]
			results, count := group.Items()[1:], len(values)
			values = slices.CompactFunc(values, func(a, b scalar.Scalar) bool { return scalar.CompareStorage(a, b) == 0 })
			require.Equal(t, []int64{int64(n), int64(count), int64(len(values))}, []int64{results[0].Int(), results[1].Int(), results[2].Int()})
			if count == 0 {
				values = []scalar.Scalar{{}}
			}
			require.Zero(t, scalar.CompareStorage(values[0], results[3]))
			require.Zero(t, scalar.CompareStorage(values[len(values)-1], results[4]))
		}
		require.Empty(t, rows)
	})
}

func TestGroupsOfManyIntegers(t *testing.T) {
	type row struct{ K *int64 }
	for _, spread := range []int64{1, 1 << 40} {
		rows, want := make([]row, 30_000), map[int64]int{}
		for i := range rows {
			if k := (int64(i)*7919%5000 - 100 + int64(i/4000)*900) * spread; i%9 > 0 {
				rows[i].K = &k
				want[k]++
			}
		}
		f := Open(t, Write(t, Must(writer.Column(t.Context(), rows))))
		type group struct {
			K *int64
			N int
		}
		groups := Must(reader.Collect[group](t.Context(), f, selecting("K, count(*) AS n"), grouping("K"), reader.BatchRows(1000)))
		require.Len(t, groups, len(want)+1)
		assert.Equal(t, group{nil, 3334}, groups[len(want)])
		for _, g := range groups[:len(want)] {
			require.Equal(t, want[*g.K], g.N)
		}
	}
}

func TestQueries(t *testing.T) {
	table := readings(t, 6)
	file := Write(t, table)
	for want, opts := range map[string][]reader.ScanOption{
		`{Station: "station 2", n: 8} {Station: "station 1", n: 6}`: {
			selecting("Station, sum(Value) + 1 AS n"), grouping("1"), ordering("n DESC"), reader.Limit(2),
		},
		`{odd: 0, avg(At): 1.3333333333333333} {odd: 1, avg(At): 1.6666666666666667}`: {selecting("At % 2 AS odd, avg(At)"), grouping("odd")},
		`{count(*): 0, sum(At): null}`:      {selecting("count(*), sum(At)"), reader.Where(expr.Col("At").Lt(0))},
		`{count(*): 2}`:                     {selecting("count(*)"), reader.Take(1, 1)},
		`{Station: "station 0"}`:            {grouping("Station"), ordering("min(At)"), reader.Limit(1)},
		`{At: -3} {At: -2}`:                 {selecting("-At AS At"), ordering("At"), reader.Limit(2)},
		`{b: 2}`:                            {selecting("At AS a, At + 1 AS b"), reader.Columns("b"), reader.Rows(1, 2)},
		`{Station: "station 2"}`:            {reader.Columns("Station"), ordering("-Value"), reader.Limit(1)},
		`{n: 6, max(Value): 5, sum(At): 9}`: {selecting("count(*) AS n, max(Value), sum(At)")},
	} {
		stream := reader.FromArrays(table.DType(), func(yield func(array.Array, error) bool) { yield(table, nil) })
		var streamed []string
		for batch, err := range stream.Scan(t.Context(), opts...) {
			require.NoError(t, err)
			streamed = append(streamed, Strings(t, batch.Array)...)
		}
		assert.Equal(t, want, strings.Join(streamed, " "))
		for _, from := range []reader.Table{Open(t, file), unionOf(t, [][]byte{file})} {
			assert.Equal(t, want, strings.Join(Strings(t, scanAll(t, from, opts...)), " "))
		}
		assert.EqualValues(t, len(streamed), Must(Open(t, file).Count(t.Context(), opts...)))
	}
}

func TestQueryMistakes(t *testing.T) {
	f := Open(t, Write(t, readings(t, 6)))
	for want, opts := range map[string][]reader.ScanOption{
		"Station is not a key":   {selecting("Station, count(*)")},
		"utf8 has no sum":        {selecting("sum(Station)")},
		`did you mean "Station"`: {grouping("Staton")},
		"not within another":     {selecting("sum(count(*))")},
		"3 is not the position":  {selecting("At"), ordering("3")},
		"no positions":           {grouping("At"), reader.WithPositions()},
	} {
		_, err := f.ScanDType(opts...)
		assert.ErrorIs(t, err, format.ErrInvalid)
		assert.ErrorContains(t, err, want)
	}
}

func TestSumsAreExact(t *testing.T) {
	type row struct {
		Signed   int64
		Unsigned uint64
		Price    int64          `vortex:",decimal(9,2)"`
		Wide     scalar.Decimal `vortex:",decimal(38,1)"`
	}
	one := row{math.MinInt64, math.MaxUint64, 999_999_999, scalar.NewDecimal(math.MaxInt64, -18)}
	f := Open(t, Write(t, Must(writer.Column(t.Context(), []row{one, one, one}))))
	got := Read(t, f, selecting("sum(Signed) AS s, sum(Unsigned) AS u, sum(Price) AS p, sum(Wide) AS w, avg(Price) AS a"))
	assert.Equal(t, []string{"{s: -27670116110564327424, u: 55340232221128654845, p: 29999999.97, " +
		"w: 27670116110564327421000000000000000000.0, a: 9.99999999e+06}"}, Strings(t, got))
}

func TestAggregatesComeFromStatistics(t *testing.T) {
	file := Write(t, readings(t, 1000))
	u := unionOf(t, [][]byte{file, file})
	var report reader.Report
	type totals struct{ N, Values, Top int }
	got := Must(reader.Collect[totals](t.Context(), u, selecting("count(*) AS n, count(Value) AS values, max(At) AS top"), reader.ReportTo(&report)))
	assert.Equal(t, []totals{{2000, 1998, 500}}, got)
	assert.EqualValues(t, 2, Must(u.NullCount(t.Context(), "Value", reader.ReportTo(&report))))
	lo, hi, err := u.MinMax(t.Context(), "Value", reader.ReportTo(&report))
	require.NoError(t, err)
	assert.Equal(t, "1 999", fmt.Sprint(lo, hi))
	assert.Zero(t, report.Bytes)
	assert.Equal(t, "500000", Must(u.Sum(t.Context(), "At")).String())
}

func TestRowsAreCountedOnceWhenSomeBatchesAreTooLarge(t *testing.T) {
	type row struct{ Text string }
	rows := slices.Repeat([]row{{"a"}}, 1<<20)
	for i := 500_000; i < 520_000; i++ {
		rows[i].Text = strings.Repeat("a", 600+i%997) + strconv.Itoa(i)
	}
	file := WriteRows(t, rows)
	for _, limit := range []int{8 << 20, 16 << 20} {
		f := Open(t, file, reader.Limits(format.Limits{MaxBatchBytes: limit}))
		counted := Read(t, f, selecting("count(upper(Text))"), reader.Concurrency(2))
		require.EqualValues(t, len(rows), Scalars(t, counted)[0].Items()[0].Bits())
	}
}
