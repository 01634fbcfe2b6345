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

// A library writes and reads Go structs, with its default settings.
type library struct {
	name  string
	write func(testing.TB, io.Writer, []order)
	read  func(testing.TB, []byte) []order
}

var libraries = []library{{
	name: "vortex",
	write: func(tb testing.TB, out io.Writer, rows []order) {
		w, err := writer.NewRows[order](tb.Context(), out)
		require.NoError(tb, err)
		require.NoError(tb, w.Write(rows...))
		require.NoError(tb, w.Close())
	},
	read: func(tb testing.TB, data []byte) []order {
		file, err := reader.New(tb.Context(), reader.ReaderAt(bytes.NewReader(data), int64(len(data))))
		require.NoError(tb, err)
		rows, err := reader.Collect[order](tb.Context(), file)
		require.NoError(tb, err)
		return rows
	},
}, {
	name:  "parquet-go",
	write: func(tb testing.TB, out io.Writer, rows []order) { require.NoError(tb, parquet.Write(out, rows)) },
	read: func(tb testing.TB, data []byte) []order {
		rows, err := parquet.Read[order](bytes.NewReader(data), int64(len(data)))
		require.NoError(tb, err)
		return rows
	},
}}

func BenchmarkRows(b *testing.B) {
	for _, n := range []int{100, 1_000_000} {
		rows := orders(n)
		for _, l := range libraries {
			var file bytes.Buffer
			l.write(b, &file, rows)
			require.Equal(b, rows[n-100:], l.read(b, file.Bytes())[n-100:])
			b.Run(fmt.Sprint("write/", n, "/", l.name), func(b *testing.B) {
				for b.Loop() {
					l.write(b, io.Discard, rows)
				}
				b.ReportMetric(float64(file.Len()), "file-bytes")
			})
			b.Run(fmt.Sprint("read/", n, "/", l.name), func(b *testing.B) {
				for b.Loop() {
					l.read(b, file.Bytes())
				}
			})
		}
	}
}
