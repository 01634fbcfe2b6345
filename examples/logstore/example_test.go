package logstore_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/vortex/vortex/examples/logstore"
	. "github.com/vortex/vortex/internal/test/testkit"
)

func Example() {
	ctx, dir := context.Background(), Must(os.MkdirTemp("", "logstore"))
	defer func() { _ = os.RemoveAll(dir) }()
	store, journal, compacted := filepath.Join(dir, "store"), filepath.Join(dir, "log"), filepath.Join(dir, "compacted")

	start := time.Date(2026, 3, 1, 22, 0, 0, 0, time.UTC)
	w := Must(logstore.Ingest(ctx, store, journal))
	for i := range 240 {
		at := start.Add(time.Duration(i) * time.Minute)
		level := []string{"info", "info", "ERROR"}[i%3]
		check(w.Write(logstore.Event{Day: at, At: at, Service: "api", Level: level, Trace: [16]byte{byte(i % 100)}, Message: fmt.Sprint("request ", i)}))
	}
	check(w.Flush())
	w.Abort() // as if the process were killed
	check(Must(logstore.Ingest(ctx, store, journal)).Close())

	check(logstore.Compact(ctx, store, compacted, start.Add(time.Hour)))
	for _, e := range Must(logstore.FindTrace(ctx, compacted, [16]byte{7})) {
		fmt.Println(e.At.Format(time.DateTime), e.Message)
	}
	for _, e := range Must(logstore.ErrorsByHour(ctx, compacted, time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC))) {
		fmt.Println(e.Hour.Format(time.DateTime), e.Count)
	}
	// Output:
	// 2026-03-01 23:47:00 request 107
	// 2026-03-02 01:27:00 request 207
	// 2026-03-02 00:00:00 20
	// 2026-03-02 01:00:00 20
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
