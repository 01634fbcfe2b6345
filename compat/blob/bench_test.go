package blob_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/blob"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
)

// BenchmarkHTTP opens and scans the file that VORTEX_BENCH_FILE names, with 30 ms added to every request.
func BenchmarkHTTP(b *testing.B) {
	path := os.Getenv("VORTEX_BENCH_FILE")
	if path == "" {
		b.Skip("VORTEX_BENCH_FILE names no file")
	}
	var requests atomic.Int64
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		time.Sleep(30 * time.Millisecond)
		http.ServeFile(w, r, path)
	}))
	defer web.Close()
	run := func(name string, opts ...reader.ScanOption) {
		b.Run(name, func(b *testing.B) {
			requests.Store(0)
			var file *reader.File
			for b.Loop() {
				file = Must(blob.Open(b.Context(), web.URL+"/file"))
				for batch, err := range file.Scan(b.Context(), opts...) {
					require.NoError(b, err)
					batch.Release()
				}
			}
			b.ReportMetric(float64(requests.Load())/float64(b.N), "requests/op")
			b.ReportMetric(100*float64(file.Usage().Bytes)/float64(file.Size()), "%file/op")
		})
	}
	file := Must(blob.Open(b.Context(), web.URL+"/file"))
	run("all")
	run("row=first", reader.Take(0))
	run("row=middle", reader.Take(file.NumRows()/2))
	run("row=last", reader.Take(file.NumRows()-1))
	for i, column := range file.DType().Fields() {
		run("column="+column.Name, reader.Fields(i))
	}
}
