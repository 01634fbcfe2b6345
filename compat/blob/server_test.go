package blob_test

import (
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/blob"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/test/fakestore"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// quick makes retries take no time.
var quick = blob.Settings{Attempts: 4, Backoff: time.Millisecond, PartBytes: 5 << 20}

// fault answers a request in place of the store, which is next. The first request after it is set is number 1.
type fault func(n int64, w http.ResponseWriter, r *http.Request, next http.Handler)

// server is one bucket behind a front that counts requests and injects faults.
type server struct {
	endpoint, bucket string
	// scheme is that of the URLs that the test uses.
	scheme   string
	requests atomic.Int64
	fault    atomic.Pointer[fault]
}

func newServer(tb testing.TB, scheme string, store http.Handler) *server {
	s := &server{scheme: scheme, bucket: "bucket"}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if n, f := s.requests.Add(1), s.fault.Load(); f != nil && *f != nil {
			(*f)(n, w, r, store)
		} else {
			store.ServeHTTP(w, r)
		}
	}))
	tb.Cleanup(front.Close)
	s.endpoint = front.URL
	fakestore.Isolate(tb, front.URL)
	return s
}

// everyStore runs a test on the fake store by each scheme, and on SeaweedFS if that is running.
func everyStore(t *testing.T, schemes []string, test func(*testing.T, *server)) {
	for _, scheme := range schemes {
		t.Run(scheme, func(t *testing.T) { test(t, newServer(t, scheme, new(fakestore.Store))) })
	}
	if seaweed != nil {
		t.Run("seaweedfs", func(t *testing.T) { test(t, newSeaweedServer(t)) })
	}
}

var (
	buckets    = []string{"s3", "gs"}
	allSchemes = []string{"s3", "gs", "http"}
)

// inject sets the fault, which may be nil, and counts requests from zero.
func (s *server) inject(f fault) {
	s.fault.Store(&f)
	s.requests.Store(0)
}

func (s *server) url(key string) string {
	if s.scheme == "http" {
		return s.endpoint + "/" + s.bucket + "/" + key
	}
	return s.scheme + "://" + s.bucket + "/" + key
}

func (s *server) resolve(tb testing.TB, url string) (*blob.Store, string) {
	store, key, err := blob.Resolve(tb.Context(), url, quick)
	require.NoError(tb, err)
	return store, key
}

func (s *server) put(tb testing.TB, key string, data []byte) {
	store, _ := s.resolve(tb, "s3://"+s.bucket)
	upload := Must(store.Create(tb.Context(), key))
	Must(upload.Write(data))
	require.NoError(tb, upload.Commit())
	s.requests.Store(0)
}

func (s *server) open(tb testing.TB, key string) (*reader.File, error) {
	store, key := s.resolve(tb, s.url(key))
	object, err := store.Open(tb.Context(), key)
	if err != nil {
		return nil, err
	}
	return reader.New(tb.Context(), object)
}

// noise returns n numbers that do not compress, and a file of them in many chunks.
func noise(tb testing.TB, seed uint64, n int) ([]uint64, []byte) {
	r, values := rand.New(rand.NewPCG(seed, 0)), make([]uint64, n)
	for i := range values {
		values[i] = r.Uint64()
	}
	return values, Write(tb, table(values), writer.ChunkBytes(64<<10))
}

func table(values []uint64) array.Array {
	return Must(array.Table(array.Child{Name: "n", Array: array.FromSlice(values)}))
}

func numbers(tb testing.TB, t reader.Table, opts ...reader.ScanOption) ([]uint64, error) {
	return reader.Column[uint64](tb.Context(), t, "n", opts...)
}

func refuse(status int) fault {
	return func(_ int64, w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(status) }
}

// everyOther applies a fault to the odd requests.
func everyOther(f fault) fault {
	return func(n int64, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if n%2 == 1 {
			f(n, w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

// edit lets the store answer, and changes the answer before it is sent.
func edit(change func(r *http.Request, answer *httptest.ResponseRecorder)) fault {
	return func(_ int64, w http.ResponseWriter, r *http.Request, next http.Handler) {
		answer := httptest.NewRecorder()
		next.ServeHTTP(answer, r)
		change(r, answer)
		for name, values := range answer.Header() {
			w.Header()[name] = values
		}
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	}
}

// dropAfter breaks the connection after at most n bytes of a body.
func dropAfter(n int) fault {
	return edit(func(_ *http.Request, answer *httptest.ResponseRecorder) {
		answer.Body.Truncate(min(n, answer.Body.Len())) // short of its Content-Length
	})
}

func hangUp(int64, http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }
