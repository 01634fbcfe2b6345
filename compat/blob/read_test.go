package blob_test

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/blob"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/test/fakestore"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/reader/dataset"
)

func TestOpeningTakesOneRequest(t *testing.T) {
	everyStore(t, allSchemes, func(t *testing.T, s *server) {
		for _, rows := range []int{0, 10, 200_000} {
			want, data := noise(t, 1, rows)
			s.put(t, "a.vortex", data)
			file := Must(blob.Open(t.Context(), s.url("a.vortex")))
			require.EqualValues(t, 1, s.requests.Load())
			require.Equal(t, want, append([]uint64{}, Must(numbers(t, file))...))
			require.LessOrEqual(t, s.requests.Load(), int64(2), "the chunks are neighbours")
		}
	})
}

func TestWhatIsNoFile(t *testing.T) {
	everyStore(t, allSchemes, func(t *testing.T, s *server) {
		_, err := s.open(t, "missing")
		require.ErrorIs(t, err, fs.ErrNotExist)
		require.ErrorIs(t, err, format.ErrIO)
		require.ErrorContains(t, err, s.url("missing")+": 404 Not Found")
		for _, content := range []string{"", "a,b\n1,2\n"} {
			s.put(t, "other", []byte(content))
			_, err = s.open(t, "other")
			require.ErrorIs(t, err, format.ErrNotVortex)
		}
	})
}

func TestTransientFailuresAreRetried(t *testing.T) {
	want, data := noise(t, 1, 200_000)
	everyStore(t, allSchemes, func(t *testing.T, s *server) {
		s.put(t, "a", data)
		for name, f := range map[string]fault{
			"503": refuse(503), "500": refuse(500), "429": refuse(429),
			"no answer": hangUp, "no body": dropAfter(0), "part of a body": dropAfter(1000),
		} {
			s.inject(everyOther(f))
			file, err := s.open(t, "a")
			require.NoError(t, err, name)
			got, err := numbers(t, file)
			require.NoError(t, err, name)
			require.Equal(t, want, got, name)
			require.EqualValues(t, 4, s.requests.Load(), name)
		}
	})
}

func TestABrokenReadGoesOnWhereItStopped(t *testing.T) {
	want, data := noise(t, 1, 200_000)
	everyStore(t, allSchemes, func(t *testing.T, s *server) {
		s.put(t, "a", data)
		file := Must(s.open(t, "a"))
		s.inject(dropAfter(100_000))
		require.Equal(t, want, Must(numbers(t, file)))
		require.EqualValues(t, len(data)/100_000+1, s.requests.Load())
	})
}

func TestRetriesAreBounded(t *testing.T) {
	_, data := noise(t, 1, 200_000)
	everyStore(t, allSchemes, func(t *testing.T, s *server) {
		s.put(t, "a", data)
		file := Must(s.open(t, "a"))
		for _, c := range []struct {
			fault    fault
			requests int
			message  string
		}{
			{refuse(503), quick.Attempts, "gave up after attempt 4: 503 Service Unavailable"},
			{dropAfter(10), quick.Attempts, "cut short"},
			{refuse(403), 1, "403 Forbidden"},
		} {
			s.inject(c.fault)
			_, err := numbers(t, file)
			require.ErrorIs(t, err, format.ErrIO)
			require.ErrorContains(t, err, c.message)
			require.EqualValues(t, c.requests, s.requests.Load(), "attempts must not multiply")
		}
	})
}

func TestASilentServerIsGivenUp(t *testing.T) {
	_, data := noise(t, 1, 10)
	everyStore(t, allSchemes, func(t *testing.T, s *server) {
		s.put(t, "a", data)
		s.inject(func(_ int64, _ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() })
		store, key, err := blob.Resolve(t.Context(), s.url("a"), blob.Settings{Attempts: 2, Backoff: time.Millisecond, Stall: 20 * time.Millisecond})
		require.NoError(t, err)
		_, err = store.Open(t.Context(), key)
		require.ErrorIs(t, err, format.ErrIO)
		require.ErrorContains(t, err, "gave up after attempt 2")
	})
}

func TestCancellingEndsTheWait(t *testing.T) {
	s := newServer(t, "http", new(fakestore.Store))
	ctx, cancel := context.WithCancel(t.Context())
	s.inject(func(_ int64, w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(http.StatusServiceUnavailable)
		time.AfterFunc(10*time.Millisecond, cancel)
	})
	store, key, err := blob.Resolve(ctx, s.url("a"), blob.Settings{Backoff: time.Hour})
	require.NoError(t, err)
	_, err = store.Open(ctx, key)
	require.Equal(t, context.Canceled, err)
	require.EqualValues(t, 1, s.requests.Load())
}

func TestAReplacedObjectIsAnError(t *testing.T) {
	old, data := noise(t, 1, 200_000)
	_, other := noise(t, 2, 200_000)
	everyStore(t, allSchemes, func(t *testing.T, s *server) {
		for name, f := range map[string]fault{
			"a server that checks If-Match": nil,
			"one that does not": func(_ int64, w http.ResponseWriter, r *http.Request, next http.Handler) {
				if s.scheme != "s3" { // which signs the header
					r.Header.Del("If-Match")
				}
				next.ServeHTTP(w, r)
			},
		} {
			s.put(t, "a", data)
			s.inject(f)
			store, key := s.resolve(t, s.url("a"))
			// Without checksums, only the store stands between the scan and mixed rows.
			file := Must(reader.New(t.Context(), Must(store.Open(t.Context(), key)), reader.SkipChecksums(), reader.IO(reader.Disk())))
			var got []uint64
			var err error
			for row, scanErr := range reader.Each[struct{ N uint64 }](t.Context(), file, reader.Concurrency(1)) {
				if err = scanErr; err == nil {
					got = append(got, row.N)
				}
				if len(got) == 1 {
					s.put(t, "a", other)
				}
			}
			require.ErrorIs(t, err, dataset.ErrChanged, name)
			require.NotEmpty(t, got)
			require.Equal(t, old[:len(got)], got, name)
		}
	})
}

func TestAChangeShowsWithoutAStrongTag(t *testing.T) {
	_, data := noise(t, 1, 200_000)
	for name, header := range map[string][3]string{
		"weak tag": {"Etag", `W/"1"`, `W/"2"`},
		"date":     {"Last-Modified", "Wed, 31 Jan 2024 06:00:00 GMT", "Wed, 31 Jan 2024 06:00:01 GMT"},
	} {
		s := newServer(t, "http", new(fakestore.Store))
		s.put(t, "a", data)
		as := func(value string) fault {
			return edit(func(_ *http.Request, answer *httptest.ResponseRecorder) {
				answer.Header().Del("Etag")
				answer.Header().Set(header[0], value)
			})
		}
		s.inject(as(header[1]))
		file := Must(s.open(t, "a"))
		_, err := numbers(t, file)
		require.NoError(t, err, name)
		s.inject(as(header[2]))
		_, err = numbers(t, file)
		require.ErrorIs(t, err, dataset.ErrChanged, name)
		s.inject(refuse(http.StatusNotFound))
		_, err = numbers(t, file)
		require.ErrorIs(t, err, dataset.ErrChanged, name)
	}
}

func TestServersWithPoorRanges(t *testing.T) {
	want, data := noise(t, 1, 200_000)
	s := newServer(t, "http", new(fakestore.Store))
	s.put(t, "a", data)
	rewrite := func(change func(string) string) {
		s.inject(func(_ int64, w http.ResponseWriter, r *http.Request, next http.Handler) {
			r.Header.Set("Range", change(r.Header.Get("Range")))
			next.ServeHTTP(w, r)
		})
	}

	rewrite(func(string) string { return "" })
	_, err := s.open(t, "a")
	require.ErrorContains(t, err, s.url("a")+": the server ignores Range requests")

	rewrite(func(bytes string) string {
		if strings.HasPrefix(bytes, "bytes=-") {
			return ""
		}
		return bytes
	})
	file := Must(s.open(t, "a"))
	require.Equal(t, want, Must(numbers(t, file)), "no ranges from the end")

	rewrite(func(bytes string) string {
		var start, last int
		Must(fmt.Sscanf(bytes, "bytes=%d-%d", &start, &last))
		return fmt.Sprintf("bytes=%d-%d", start, min(last, start+20_000))
	})
	require.Equal(t, want, Must(numbers(t, file)), "short ranges")

	rewrite(func(string) string { return "bytes=1-100" })
	_, err = numbers(t, file)
	require.ErrorContains(t, err, "the server sent those from 1")
}
