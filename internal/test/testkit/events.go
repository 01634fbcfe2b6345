package testkit

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/writer"
)

// Event is a row of a log, with a column of each shape that is stored in its own way.
type Event struct {
	Seq     int64             `vortex:"seq"`
	Trace   [16]byte          `vortex:"trace,uuid"`
	Level   string            `vortex:"level"`
	Message string            `vortex:"message"`
	Load    float64           `vortex:"load"`
	HTTP    *Request          `vortex:"http"`
	Tags    []string          `vortex:"tags"`
	Attrs   map[string]string `vortex:"attrs"`
	Spans   []Span            `vortex:"spans"`
}

// Request is the struct in an [Event].
type Request struct {
	Status int32 `vortex:"status"`
	Client int64 `vortex:"client"`
}

// Span is the element of a list in an [Event].
type Span struct {
	Depth   int8   `vortex:"depth"`
	Payload []byte `vortex:"payload"`
}

// Events returns the same n events each time.
func Events(n int) []Event {
	r := rand.New(rand.NewPCG(1, 2))
	source := rand.NewChaCha8([32]byte{})
	events := make([]Event, n)
	for i := range events {
		e := Event{
			Seq: int64(3*i + r.IntN(3)), Level: OneOf(r, "info", "info", "warn"), Load: r.Float64(),
			Message: fmt.Sprintf("%s for user %d took %d ms", OneOf(r, "login", "search", "upload"), r.IntN(1e6), r.IntN(1e3)),
			Tags:    []string{fmt.Sprint("tag", r.IntN(1e7))}, Attrs: map[string]string{"pod": fmt.Sprintf("%x", r.Uint64())},
			Spans: []Span{{int8(r.IntN(4)), make([]byte, 24)}},
		}
		_, _ = source.Read(e.Trace[:])
		_, _ = source.Read(e.Spans[0].Payload)
		if i%10 != 0 {
			e.HTTP = &Request{OneOf[int32](r, 200, 200, 404), r.Int64N(1e12)}
		}
		events[i] = e
	}
	return events
}

// WriteRows returns the file of Go values.
func WriteRows[T any](tb testing.TB, rows []T, opts ...writer.Option) []byte {
	tb.Helper()
	var file bytes.Buffer
	w, err := writer.NewRows[T](tb.Context(), &file, opts...)
	require.NoError(tb, err)
	require.NoError(tb, w.Write(rows...))
	require.NoError(tb, w.Close())
	return file.Bytes()
}
