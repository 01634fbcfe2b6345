package bench

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

type order struct {
	ID       int64
	Placed   time.Time
	Customer string
	Country  string
	Quantity int32
	Price    float64
	Discount *float64
	Gift     bool
	Parts    []int32
}

func orders(n int) []order {
	r, start := rand.New(rand.NewPCG(1, 2)), time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	countries := []string{"Brazil", "France", "Germany", "India", "Japan", "Kenya", "United States"}
	rows := make([]order, n)
	for i := range rows {
		rows[i] = order{
			ID: int64(i), Placed: start.Add(time.Duration(i*7+r.IntN(7)) * time.Second),
			Customer: fmt.Sprintf("customer-%07d@example.com", r.IntN(n)), Country: countries[r.IntN(len(countries))],
			Quantity: 1 + r.Int32N(50), Price: float64(r.IntN(100_000)) / 100, Gift: r.IntN(20) == 0, Parts: []int32{},
		}
		if r.IntN(4) == 0 {
			rows[i].Discount = new(float64(r.IntN(30)) / 100)
		}
		for range r.IntN(4) {
			rows[i].Parts = append(rows[i].Parts, r.Int32N(10_000))
		}
	}
	return rows
}

// A library writes and reads Go structs.
type library[T any] struct {
	name  string
	write func(testing.TB, io.Writer, []T)
	read  func(testing.TB, []byte) []T
}

// libraries returns ours with its defaults, and parquet-go with the given options.
func libraries[T any](options ...parquet.WriterOption) []library[T] {
	return []library[T]{{
		name: "vortex",
		write: func(tb testing.TB, out io.Writer, rows []T) {
			w, err := writer.NewRows[T](tb.Context(), out)
			require.NoError(tb, err)
			require.NoError(tb, w.Write(rows...))
			require.NoError(tb, w.Close())
		},
		read: func(tb testing.TB, data []byte) []T {
			file, err := reader.New(tb.Context(), reader.ReaderAt(bytes.NewReader(data), int64(len(data))))
			require.NoError(tb, err)
			rows, err := reader.Collect[T](tb.Context(), file)
			require.NoError(tb, err)
			return rows
		},
	}, {
		name: "parquet-go",
		write: func(tb testing.TB, out io.Writer, rows []T) {
			require.NoError(tb, parquet.Write(out, rows, options...))
		},
		read: func(tb testing.TB, data []byte) []T {
			rows, err := parquet.Read[T](bytes.NewReader(data), int64(len(data)))
			require.NoError(tb, err)
			return rows
		},
	}}
}

func BenchmarkRows(b *testing.B) {
	b.Run("100-orders", func(b *testing.B) { compare(b, orders(100)) })
	b.Run("million-orders", func(b *testing.B) { compare(b, orders(1_000_000)) })
	b.Run("million-events", func(b *testing.B) { compare(b, testkit.Events(1_000_000), parquet.Compression(&parquet.Zstd)) })
}

func compare[T any](b *testing.B, rows []T, options ...parquet.WriterOption) {
	for _, l := range libraries[T](options...) {
		var file bytes.Buffer
		l.write(b, &file, rows)
		last := len(rows) - 100
		require.Equal(b, rows[last:], l.read(b, file.Bytes())[last:])
		b.Run("write/"+l.name, func(b *testing.B) {
			for b.Loop() {
				l.write(b, io.Discard, rows)
			}
			b.ReportMetric(float64(file.Len()), "file-bytes")
		})
		b.Run("read/"+l.name, func(b *testing.B) {
			for b.Loop() {
				l.read(b, file.Bytes())
			}
		})
	}
}
