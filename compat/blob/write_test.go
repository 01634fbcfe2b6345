package blob_test

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/blob"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/internal/test/fakestore"
	. "github.com/vortex/vortex/internal/test/testkit"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// threeParts is the rows of noise that make an upload of three parts.
const threeParts = 1_500_000

func isPart(r *http.Request) bool { return r.URL.Query().Has("partNumber") || r.URL.Query().Has("id") }

func TestAnUploadStreamsInParts(t *testing.T) {
	want, data := noise(t, 1, threeParts)
	everyStore(t, buckets, func(t *testing.T, s *server) {
		var parts atomic.Int64
		s.inject(func(_ int64, w http.ResponseWriter, r *http.Request, next http.Handler) {
			if isPart(r) && parts.Add(1) == 1 {
				w.WriteHeader(http.StatusServiceUnavailable)
				return
			}
			next.ServeHTTP(w, r)
		})
		store, key := s.resolve(t, s.url("a"))
		upload := Must(store.Create(t.Context(), key))
		Must(upload.Write(data))
		require.Eventually(t, func() bool { return parts.Load() == 3 }, time.Minute, time.Millisecond, "two parts, one of them twice")
		_, err := s.open(t, "a")
		require.ErrorIs(t, err, fs.ErrNotExist)
		require.NoError(t, upload.Commit())
		upload.Discard()
		require.EqualValues(t, 4, parts.Load())
		require.Equal(t, want, Must(numbers(t, Must(s.open(t, "a")))))
	})
}

func TestAFailedWriteLeavesTheOldObject(t *testing.T) {
	old, small := noise(t, 1, 10)
	_, large := noise(t, 2, threeParts)
	everyStore(t, buckets, func(t *testing.T, s *server) {
		s.put(t, "old", small)
		store, _ := s.resolve(t, s.url(""))
		for name, fail := range map[string]func(upload writer.Destination, cancel func()){
			"discarded": func(upload writer.Destination, _ func()) { upload.Discard() },
			"cancelled": func(_ writer.Destination, cancel func()) { cancel() },
			"refused": func(writer.Destination, func()) {
				s.inject(func(_ int64, w http.ResponseWriter, r *http.Request, next http.Handler) {
					if r.Method == http.MethodDelete {
						next.ServeHTTP(w, r)
					} else {
						w.WriteHeader(http.StatusForbidden)
					}
				})
			},
		} {
			for key, data := range map[string][]byte{"old": large, "new": small, "new too": large} {
				ctx, cancel := context.WithCancel(t.Context())
				upload := Must(store.Create(ctx, key))
				Must(upload.Write(data))
				fail(upload, cancel)
				require.Error(t, upload.Commit(), name)
				cancel()
				s.inject(nil)
			}
			require.Equal(t, []string{"old"}, Must(store.List(t.Context(), "", 0)), name)
			require.Equal(t, old, Must(numbers(t, Must(s.open(t, "old")))), name)
			if s.scheme == "s3" { // GCS forgets an unfinished upload by itself
				pending := Must(askS3(t.Context(), http.MethodGet, s.endpoint+"/"+s.bucket+"?uploads=", ""))
				require.NotContains(t, pending, "<Upload>", name)
			}
		}
	})
}

func TestWritingAndListingGiveUp(t *testing.T) {
	everyStore(t, buckets, func(t *testing.T, s *server) {
		store, key := s.resolve(t, s.url("a"))
		s.inject(refuse(http.StatusServiceUnavailable))
		upload := Must(store.Create(t.Context(), key))
		Must(upload.Write([]byte("data")))
		require.ErrorContains(t, upload.Commit(), s.url("a")+": gave up after attempt 4: 503")
		require.EqualValues(t, quick.Attempts, s.requests.Load())

		s.inject(refuse(http.StatusServiceUnavailable))
		_, err := store.List(t.Context(), "", 0)
		require.ErrorContains(t, err, "503")
		require.EqualValues(t, quick.Attempts, s.requests.Load())

		s.inject(hangUp)
		_, err = store.List(t.Context(), "", 0)
		require.ErrorIs(t, err, format.ErrIO)
	})
}

func TestCreateNewReplacesNothing(t *testing.T) {
	want, first := noise(t, 1, 10)
	everyStore(t, buckets, func(t *testing.T, s *server) {
		for _, rows := range []int{10, threeParts} {
			_, second := noise(t, 2, rows)
			store, key := s.resolve(t, s.url(fmt.Sprint(rows)))
			upload := Must(store.CreateNew(t.Context(), key))
			Must(upload.Write(second))
			s.put(t, key, first)
			require.ErrorIs(t, upload.Commit(), fs.ErrExist)
			_, err := store.CreateNew(t.Context(), key)
			require.ErrorIs(t, err, fs.ErrExist)
			require.Equal(t, want, Must(numbers(t, Must(s.open(t, key)))))
		}
	})
}

func TestWhatCannotBeWritten(t *testing.T) {
	s := newServer(t, "http", new(fakestore.Store))
	dt := table(nil).DType()
	_, err := blob.Create(t.Context(), s.url("a"), dt)
	require.ErrorIs(t, err, format.ErrUnsupported)
	_, err = blob.Create(t.Context(), "s3://bucket/folder/", dt)
	require.ErrorIs(t, err, format.ErrInvalid)
	_, err = blob.Create(t.Context(), "s3://bucket/a", dt, writer.Editions("none such"))
	require.Error(t, err)
	require.Zero(t, s.requests.Load())
}

func TestADatasetInABucket(t *testing.T) {
	want, _ := noise(t, 1, 400_000)
	for i, n := range want {
		want[i] = uint64(i)<<40 | n>>24
	}
	everyStore(t, buckets, func(t *testing.T, s *server) {
		w := Must(writer.NewRolling(600_000, func(part int) (*writer.Writer, error) {
			return blob.Create(t.Context(), s.url(fmt.Sprintf("t/day=1/%03d.vortex", part)), table(nil).DType())
		}))
		require.NoError(t, w.Write(table(want)))
		require.NoError(t, w.Close())
		files := len(w.Files())
		require.Greater(t, files, 3)
		for _, key := range []string{"t/_SUCCESS", "t/_temporary/0.vortex", "t2/0.vortex"} {
			s.put(t, key, []byte("not a part"))
		}

		for _, pattern := range []string{"t", "t/", "t/day=1/*.vortex", "t/**/0*", "t/*/*"} {
			union, err := blob.OpenDataset(t.Context(), s.url(pattern))
			require.NoError(t, err, pattern)
			require.Equal(t, want, Must(numbers(t, union)), pattern)
		}

		union := Must(blob.OpenDataset(t.Context(), s.url("t/")))
		s.inject(nil)
		var report reader.Report
		require.Equal(t, want[:5], Must(numbers(t, union, reader.Where(expr.Col("n").Lt(want[5])), reader.ReportTo(&report))))
		require.EqualValues(t, files-1, report.FilesSkipped)
		require.EqualValues(t, 1, s.requests.Load())

		_, err := blob.OpenDataset(t.Context(), s.url("none/"))
		require.ErrorIs(t, err, fs.ErrNotExist)
	})
}
