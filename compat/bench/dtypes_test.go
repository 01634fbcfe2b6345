package bench

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// UUID is written as the UUID type because of its name.
type UUID [16]byte

type cell[T any] struct{ V T }

type (
	point struct{ X, Y float64 }
	money struct {
		V scalar.Decimal `vortex:"V,decimal(15,2)"`
	}
	wideMoney struct {
		V scalar.Decimal `vortex:"V,decimal(50,2)"`
	}
	day struct {
		V time.Time `vortex:"V,date"`
	}
)

func randomID(r *rand.Rand) (id UUID) {
	binary.LittleEndian.PutUint64(id[:], r.Uint64())
	binary.LittleEndian.PutUint64(id[8:], r.Uint64())
	return id
}

func randomWords(r *rand.Rand) string {
	return fmt.Sprint(testkit.OneOf(r, "login", "search", "upload"), " by user ", r.IntN(1e6))
}

func randomPrice(r *rand.Rand) scalar.Decimal {
	return scalar.Decimal{Unscaled: scalar.Int256Of(r.Int64N(1e7)), Scale: 2}
}

func randomTime(r *rand.Rand) time.Time { return time.Unix(1_700_000_000+r.Int64N(1e8), 0).UTC() }

func severalOf[T any](value func(*rand.Rand) T) func(*rand.Rand) []T {
	return func(r *rand.Rand) []T {
		values := make([]T, r.IntN(6))
		for i := range values {
			values[i] = value(r)
		}
		return values
	}
}

// BenchmarkDTypes crosses each kind of column with each job, in nanoseconds for a byte of the decoded column.
func BenchmarkDTypes(b *testing.B) {
	randomPoint := func(r *rand.Rand) point { return point{float64(r.IntN(1e6)) / 1e4, float64(r.IntN(1e6)) / 1e4} }
	cells(b, "bool", func(r *rand.Rand) bool { return r.IntN(2) == 0 })
	cells(b, "i8", func(r *rand.Rand) int8 { return int8(r.IntN(100)) })
	cells(b, "i64", func(r *rand.Rand) int64 { return r.Int64N(1e9) })
	cells(b, "i64?", func(r *rand.Rand) *int64 { return testkit.OneOf(r, nil, new(r.Int64N(1e9)), new(r.Int64N(1e9))) })
	cells(b, "f32", (*rand.Rand).Float32)
	cells(b, "f64", func(r *rand.Rand) float64 { return float64(r.IntN(1e7)) / 100 })
	jobs(b, "decimal", func(r *rand.Rand) money { return money{randomPrice(r)} })
	jobs(b, "decimal256", func(r *rand.Rand) wideMoney { return wideMoney{randomPrice(r)} })
	jobs(b, "date", func(r *rand.Rand) day { return day{randomTime(r).Truncate(24 * time.Hour)} })
	cells(b, "timestamp", randomTime)
	cells(b, "uuid", randomID)
	cells(b, "utf8", randomWords)
	cells(b, "category", func(r *rand.Rand) string { return testkit.OneOf(r, "debug", "info", "warning") })
	cells(b, "binary", func(r *rand.Rand) []byte { return new(randomID(r))[:] })
	cells(b, "struct", randomPoint)
	cells(b, "list<i32>", severalOf(func(r *rand.Rand) int32 { return r.Int32N(1e4) }))
	cells(b, "list<utf8>", severalOf(randomWords))
	cells(b, "list<struct>", severalOf(randomPoint))
	cells(b, "fixed_size_list", func(r *rand.Rand) [4]float32 { return [4]float32{r.Float32(), r.Float32(), r.Float32(), r.Float32()} })
	cells(b, "map", func(r *rand.Rand) map[string]int32 { return map[string]int32{"a": r.Int32N(1e4), "b": r.Int32N(1e4)} })
}

func cells[T any](b *testing.B, name string, value func(*rand.Rand) T) {
	jobs(b, name, func(r *rand.Rand) cell[T] { return cell[T]{value(r)} })
}

// jobs times a table whose rows have the one field V.
func jobs[Row any](b *testing.B, name string, row func(*rand.Rand) Row) {
	b.Run(name, func(b *testing.B) {
		r, rows, positions := rand.New(rand.NewPCG(1, 2)), make([]Row, 200_000), make([]int64, 1000)
		for i := range rows {
			rows[i] = row(r)
		}
		for i := range positions {
			positions[i] = r.Int64N(int64(len(rows)))
		}
		file := testkit.WriteRows(b, rows)
		table, x := testkit.Read(b, testkit.Open(b, file)), testkit.Exec(b)
		size := testkit.Must(array.Size(x, table))
		wanted := testkit.Must(array.ScalarAt(x, table.(*array.Struct).Fields()[0], len(rows)/2))
		filter := reader.Where(expr.Col("V").Eq(wanted))
		if wanted.DType().Kind() == dtype.KindMap { // maps cannot be compared whole
			filter = testkit.Where("V['a'] = 7")
		}
		job := func(name string, once func(*testing.B)) {
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					once(b)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(size), "ns/byte")
			})
		}
		job("write", func(b *testing.B) { writeArray(b, table) })
		job("scan", func(b *testing.B) { scanAll(b, file) })
		job("filter", func(b *testing.B) { scanAll(b, file, filter) })
		job("take", func(b *testing.B) { scanAll(b, file, reader.Take(positions...)) })
		job("write-rows", func(b *testing.B) { testkit.WriteRows(b, rows) })
		job("read-rows", func(b *testing.B) { testkit.Must(reader.Collect[Row](b.Context(), testkit.Open(b, file))) })
	})
}

func writeArray(b *testing.B, table array.Array) {
	w, err := writer.New(b.Context(), io.Discard, table.DType())
	require.NoError(b, err)
	require.NoError(b, w.Write(table))
	require.NoError(b, w.Close())
}

func scanAll(b *testing.B, data []byte, opts ...reader.ScanOption) {
	file, err := reader.New(b.Context(), reader.ReaderAt(bytes.NewReader(data), int64(len(data))))
	require.NoError(b, err)
	for batch, err := range file.Scan(b.Context(), opts...) {
		require.NoError(b, err)
		batch.Release()
	}
}
