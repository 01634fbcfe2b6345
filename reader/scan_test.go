package reader_test

import (
	"bytes"
	"context"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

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

func where(text string) reader.ScanOption { return reader.Where(Must(expr.Parse(text))) }

func oneColumn(a array.Array) array.Array { return Must(array.Table(array.Child{Name: "x", Array: a})) }

func texts(t *testing.T, values ...string) array.Array {
	b := builder.New(Exec(t), dtype.UTF8()).(*builder.Bytes)
	require.NoError(t, b.AppendSlice(values))
	return Must(b.Finish())
}

// chunkedCities has 50 chunks of 1,000 rows.
func chunkedCities(t *testing.T) []byte {
	return Write(t, cities(t, 50_000), writer.ZoneRows(1000), writer.ChunkBytes(1))
}

func TestScansReadOnlyWhatTheyNeed(t *testing.T) {
	file := chunkedCities(t)
	for name, c := range map[string]struct {
		opt         reader.ScanOption
		rows, zones int64
	}{
		"filter": {where("id = 210000"), 1, 49}, "prefix": {where("name LIKE 'Z%'"), 0, 1},
		"range": {reader.Rows(20_100, 20_200), 100, 0}, "take": {reader.Take(49_999, 3, 3), 3, 0}, "limit": {reader.Limit(5), 5, 0},
	} {
		var report reader.Report
		Read(t, Open(t, file), c.opt, reader.ReportTo(&report))
		assert.Equal(t, c.rows, report.Rows, name)
		assert.Equal(t, c.zones, report.ZonesSkipped, name)
		assert.Less(t, report.Bytes, int64(len(file)/15), name)
	}
}

func TestARemoteFileTakesFewReads(t *testing.T) {
	file := Write(t, RandomTable(t, rand.New(rand.NewPCG(3, 0)), 1), writer.NoCompress())
	f := Open(t, file, reader.IO(reader.Network()))
	Read(t, f)
	assert.Equal(t, int64(1), f.Usage().Reads, "a small file is all in its tail")

	settings := reader.Network()
	settings.Tail = 0
	file = chunkedCities(t)
	first := Open(t, file, reader.IO(settings))
	again := Open(t, file, reader.IO(settings), reader.WithFooter(first.Footer()))
	RequireSame(t, cities(t, 50_000), Read(t, again))
	assert.Equal(t, int64(1), again.Usage().Reads)

	_, err := reader.New(t.Context(), reader.Bytes(file[1:]), reader.WithFooter(first.Footer()))
	require.ErrorIs(t, err, format.ErrInvalid)
}

// A bubble fails its test if any goroutine is left in it.
func TestEndingEarlyLeavesNoGoroutine(t *testing.T) {
	file := chunkedCities(t)
	for _, settings := range []reader.IOSettings{reader.Disk(), {Ahead: 1 << 12, Concurrency: 4}} {
		synctest.Test(t, func(t *testing.T) {
			f := Open(t, file, reader.IO(settings))
			for _, err := range f.Scan(t.Context(), reader.BatchRows(100)) {
				require.NoError(t, err)
				break
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var last error
			for _, last = range f.Scan(ctx, reader.BatchRows(100)) {
				cancel()
			}
			require.ErrorIs(t, last, context.Canceled)
		})
	}
}

func TestOneFileServesManyGoroutines(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file.vortex")
	require.NoError(t, os.WriteFile(path, chunkedCities(t), 0o600))
	for _, opt := range []reader.Option{reader.Mapped(), reader.IO(reader.Network()), reader.IO(reader.Disk())} {
		f := Must(reader.Open(path, opt))
		splits := f.Splits(7)
		counts := make([]int64, len(splits))
		var all sync.WaitGroup
		for i, split := range splits {
			all.Go(func() {
				counts[i] = Must(f.Count(t.Context(), reader.Rows(split.Start, split.End), where("id >= 0 AND name != ''")))
			})
		}
		all.Wait()
		assert.Len(t, splits, 7)
		assert.Equal(t, int64(50_000), Must(compute.Sum(Exec(t), array.FromSlice(counts))).Int())
		require.NoError(t, f.Close())
	}
}

func TestAKeptBatchIsNeverOverwritten(t *testing.T) {
	want, f := cities(t, 50_000), Open(t, chunkedCities(t))
	var kept *reader.Batch
	for range 3 {
		for batch, err := range f.Scan(t.Context()) {
			if require.NoError(t, err); kept == nil {
				kept = batch
			} else {
				batch.Release()
			}
		}
	}
	RequireSame(t, array.Select(want, array.All(kept.Array)), kept.Array)
}

func TestAwkwardValuesFilterRightly(t *testing.T) {
	nan := math.NaN()
	for filter, c := range map[string]struct {
		column array.Array
		want   []int64
	}{
		"x > 2":                     {array.FromSlice([]float64{1, 2, nan, nan}), []int64{2, 3}},
		"x = 0":                     {array.FromSlice([]float64{1, math.Copysign(0, -1), 0, -1}), []int64{1, 2}},
		"x = 0.1":                   {array.FromSlice([]float32{0.1, 0.2}), []int64{0}},
		"x >= 130 AND x < 300":      {array.FromSlice([]uint8{132, 5}), []int64{0}},
		"x >= 9223372036854775808":  {array.FromSlice([]uint64{1, 1 << 63}), []int64{1}},
		"x > 2.5":                   {array.FromSlice([]int8{2, 3}), []int64{1}},
		"x > '～'":                   {texts(t, "～", "😀"), []int64{1}},
		"x > 'zzzzzzzzzzzzzzzzzzz'": {texts(t, strings.Repeat("a", 100), "b", strings.Repeat("z", 100)), []int64{2}},
		"x > '\U0010FFFF'":          {texts(t, "a", "b", strings.Repeat("\U0010FFFF", 30)), []int64{2}},
	} {
		for _, edition := range []string{"core", "core2025.05.0"} {
			got, _ := positions(t, Open(t, Write(t, oneColumn(c.column), writer.ZoneRows(1), writer.Editions(edition))), where(filter))
			assert.Equal(t, c.want, got, filter)
		}
	}
}

func TestAggregatesAgreeWithAndWithoutStatistics(t *testing.T) {
	Seeded(t, 80, func(t *testing.T, r *rand.Rand) {
		dt := RandomDType(r, 0)
		column := FromScalars(t, dt, RandomValues(r, dt, r.IntN(400)))
		f := Open(t, Write(t, oneColumn(column), writer.ZoneRows(64)))
		wantLo, wantHi, _ := compute.MinMax(Exec(t), column)
		wantSum, sumErr := compute.Sum(Exec(t), column)
		for _, opts := range [][]reader.ScanOption{nil, {reader.NoPruning(), reader.BatchRows(50)}} {
			lo, hi, err := f.MinMax(t.Context(), "x", opts...)
			require.NoError(t, err)
			assert.True(t, lo.Identical(wantLo) && hi.Identical(wantHi), "%s to %s, not %s to %s", lo, hi, wantLo, wantHi)
			sum, err := f.Sum(t.Context(), "x", opts...)
			require.Equal(t, sumErr == nil, err == nil)
			assert.True(t, dt.IsFloat() || sum.Identical(wantSum), "%s, not %s", sum, wantSum)
		}
	})
}

func TestAggregatesComeFromExactStatistics(t *testing.T) {
	f := Open(t, Write(t, oneColumn(array.FromSlice([]int32{4, -1, 9}))))
	opened := f.Usage()
	lo, hi, err := f.MinMax(t.Context(), "x")
	require.NoError(t, err)
	assert.Equal(t, []int64{-1, 9, 12, 0, 3},
		[]int64{lo.Int(), hi.Int(), Must(f.Sum(t.Context(), "x")).Int(), Must(f.NullCount(t.Context(), "x")), Must(f.Count(t.Context()))})
	assert.Equal(t, opened, f.Usage())

	long := strings.Repeat("z", 100)
	_, hi, err = Open(t, Write(t, oneColumn(texts(t, "a", long)))).MinMax(t.Context(), "x")
	require.NoError(t, err)
	assert.Equal(t, long, hi.Text(), "a bound that was cut is not the answer")
}

func TestOddNamesStayDistinct(t *testing.T) {
	number := func(v int8) array.Array { return array.FromSlice([]int8{v}) }
	f := Open(t, Write(t, Must(array.Table(
		array.Child{Name: "", Array: number(1)}, array.Child{Name: "t.a", Array: number(2)},
		array.Child{Name: "t", Array: Must(array.Table(array.Child{Name: "a", Array: number(3)}))},
		array.Child{Name: "twice", Array: number(4)}, array.Child{Name: "twice", Array: number(5)},
	))))
	assert.Equal(t, []string{`{t."a": 3, t.a: 2, : 1}`}, Strings(t, Read(t, f, reader.Columns(`t."a"`, "t.a", ""), where(`t.a = 3 AND "t.a" = 2`))))
	assert.Equal(t, []string{"{twice: 5}"}, Strings(t, Read(t, f, reader.Fields(4))))
	_, err := f.ScanDType(reader.Columns("twice"))
	require.ErrorContains(t, err, "ambiguous")
}

func TestMistakesAreRefusedBeforeAnyRead(t *testing.T) {
	f := Open(t, smallFile(t))
	opened := f.Usage()
	for want, opt := range map[string]reader.ScanOption{
		`did you mean "name"`: reader.Columns("nane"), "cannot take row 40 of 40": reader.Take(40), "not a range": reader.Rows(5, 2),
		"negative": reader.Limit(-1), "column name of type utf8": where("name > 5"), "no column 3": reader.Fields(3),
	} {
		_, err := f.ReadAll(t.Context(), opt)
		require.ErrorIs(t, err, format.ErrInvalid)
		require.ErrorContains(t, err, want)
	}
	assert.Equal(t, opened, f.Usage())
}

func TestStreamsScanAsFilesDo(t *testing.T) {
	table := cities(t, 1000)
	var stream bytes.Buffer
	w := Must(writer.NewStream(t.Context(), &stream, table.DType()))
	require.NoError(t, w.Write(array.Select(table, array.Range(0, 300))))
	require.NoError(t, w.Write(array.Select(table, array.Range(300, 1000))))
	scan := func(data []byte, opts ...reader.ScanOption) (values []scalar.Scalar, err error) {
		for batch, err := range Must(reader.NewStream(bytes.NewReader(data))).Scan(t.Context(), opts...) {
			if err != nil {
				return nil, err
			}
			values = append(values, Scalars(t, batch.Array)...)
		}
		return values, nil
	}
	f := Open(t, Write(t, table))
	for _, opts := range [][]reader.ScanOption{
		nil, {reader.Take(999, 2, 2), reader.Columns("name", "tagged")}, {reader.Rows(290, 800), where("name = 'Oslo'"), reader.Limit(20)},
	} {
		RequireValues(t, Must(scan(stream.Bytes(), opts...)), Read(t, f, opts...))
	}
	_, err := scan(stream.Bytes(), reader.Take(1000))
	require.ErrorContains(t, err, "cannot take row 1000 of 1000")
	_, err = scan(stream.Bytes()[:stream.Len()-1])
	require.ErrorContains(t, err, "cut short")
	_, err = reader.NewStream(strings.NewReader("a,b\n1,2\n"))
	require.ErrorIs(t, err, format.ErrNotVortex)
}
