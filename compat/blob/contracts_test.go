package blob_test

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/blob"
	"github.com/vortex/vortex/internal/test/fakestore"
	. "github.com/vortex/vortex/internal/test/testkit"
)

// These tests hold the clients to RFC 9110, and to what S3 and Google Cloud Storage document.

func refuseAs(status int, code string) fault {
	return func(_ int64, w http.ResponseWriter, r *http.Request, _ http.Handler) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(status)
		fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
	}
}

// firstTry applies a fault the first time that each request is made.
func firstTry(f fault) fault {
	var seen sync.Map
	return func(n int64, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if _, again := seen.LoadOrStore(r.Method+r.URL.String()+r.Header.Get("Content-Range"), true); again {
			next.ServeHTTP(w, r)
		} else {
			f(n, w, r, next)
		}
	}
}

// writeAndList stores a new object of one part and one of three, and checks them.
func writeAndList(t *testing.T, s *server, settings blob.Settings, f fault) {
	settings.PartBytes = 256 << 10
	store, _, err := blob.Resolve(t.Context(), s.url(""), settings)
	require.NoError(t, err)
	s.inject(f)
	wanted := map[string][]uint64{}
	for key, rows := range map[string]int{"large": 80_000, "small": 10} {
		var data []byte
		wanted[key], data = noise(t, 1, rows)
		upload := Must(store.CreateNew(t.Context(), key))
		Must(upload.Write(data))
		require.NoError(t, upload.Commit(), key)
	}
	require.Equal(t, []string{"large", "small"}, Must(store.List(t.Context(), "", 0)))
	s.inject(nil)
	for key, want := range wanted {
		require.Equal(t, want, Must(numbers(t, Must(s.open(t, key)))))
	}
}

func TestEveryRequestIsRetried(t *testing.T) {
	answerLost := func(_ int64, _ http.ResponseWriter, r *http.Request, next http.Handler) {
		next.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	}
	for name, f := range map[string]fault{
		"408": refuseAs(408, ""), "429": refuseAs(429, ""), "507": refuseAs(507, ""), "no answer": hangUp, "answer lost": answerLost,
	} {
		for _, scheme := range buckets {
			t.Run(name+" "+scheme, func(t *testing.T) { writeAndList(t, newServer(t, scheme, new(fakestore.Store)), quick, firstTry(f)) })
		}
	}
	failsAfter200 := func(n int64, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPost && r.URL.Query().Has("uploadId") {
			refuseAs(200, "InternalError")(n, w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}
	conflicts := func(n int64, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Header.Get("If-None-Match") != "" {
			refuseAs(409, "ConditionalRequestConflict")(n, w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}
	for name, f := range map[string]fault{"an error after 200": failsAfter200, "409": conflicts} {
		t.Run(name, func(t *testing.T) { writeAndList(t, newServer(t, "s3", new(fakestore.Store)), quick, firstTry(f)) })
	}
}

func TestUploadsAndListingsThatStallAreGivenUp(t *testing.T) {
	for _, scheme := range buckets {
		s := newServer(t, scheme, new(fakestore.Store))
		store, key, err := blob.Resolve(t.Context(), s.url("a"), blob.Settings{Attempts: 2, Backoff: time.Millisecond, Stall: 50 * time.Millisecond})
		require.NoError(t, err)
		s.inject(func(_ int64, w http.ResponseWriter, r *http.Request, _ http.Handler) {
			if r.Method == http.MethodGet {
				fmt.Fprint(w, " ")
				w.(http.Flusher).Flush()
			}
			<-t.Context().Done() // neither reads nor ends
		})
		_, err = store.List(t.Context(), "", 0)
		require.ErrorContains(t, err, "gave up after attempt 2: the server was silent")
		upload := Must(store.Create(t.Context(), key))
		Must(upload.Write(make([]byte, 12<<20))) // more than a socket holds
		require.ErrorContains(t, upload.Commit(), "gave up after attempt 2: the server was silent")
	}
}

func TestGCSMayKeepLessThanItIsSent(t *testing.T) {
	s := newServer(t, "gs", new(fakestore.Store))
	writeAndList(t, s, quick, func(_ int64, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Header.Get("Content-Range") == "bytes 0-262143/*" {
			r.Body = io.NopCloser(bytes.NewReader(Must(io.ReadAll(r.Body))[:1000]))
		}
		next.ServeHTTP(w, r)
	})
}

func TestRetryAfter(t *testing.T) {
	_, data := noise(t, 1, 10)
	s := newServer(t, "http", new(fakestore.Store))
	s.put(t, "a", data)
	busyFor := func(wait string) fault {
		return func(_ int64, w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.Header().Set("Date", "Wed, 31 Jan 2024 06:00:00 GMT")
			w.Header().Set("Retry-After", wait)
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}
	s.inject(everyOther(busyFor("1")))
	start := time.Now()
	Must(s.open(t, "a"))
	require.GreaterOrEqual(t, time.Since(start), time.Second)

	for _, wait := range []string{"3600", "Wed, 31 Jan 2024 07:00:00 GMT"} {
		s.inject(busyFor(wait))
		_, err := s.open(t, "a")
		require.ErrorContains(t, err, "429 Too Many Requests, and the server asks for a wait of 1h0m0s")
		require.EqualValues(t, 1, s.requests.Load())
	}
}

func TestARangeThatCoversTheFileMayGetAllOfIt(t *testing.T) {
	for _, withLength := range []bool{true, false} {
		for _, rows := range []int{10, 5000, 100_000} {
			want, data := noise(t, 1, rows)
			s := newServer(t, "http", new(fakestore.Store))
			s.put(t, "a", data)
			s.inject(edit(func(_ *http.Request, answer *httptest.ResponseRecorder) {
				if answer.Body.Len() == len(data) {
					answer.Code = http.StatusOK
					answer.Header().Del("Content-Range")
					if !withLength {
						answer.Header().Del("Content-Length")
					}
				}
			}))
			require.Equal(t, want, Must(numbers(t, Must(s.open(t, "a")))))
			store, key := s.resolve(t, s.url("a"))
			got := make([]byte, len(data))
			require.NoError(t, Must(store.Open(t.Context(), key)).ReadRange(t.Context(), got, 0))
			require.Equal(t, data, got)
		}
	}
}

func TestARedirectIsNotToldTheSignedURL(t *testing.T) {
	_, data := noise(t, 1, 10)
	s := newServer(t, "http", new(fakestore.Store))
	s.put(t, "a", data)
	s.inject(func(_ int64, w http.ResponseWriter, r *http.Request, next http.Handler) {
		assert.NotContains(t, fmt.Sprint(r.Header, r.URL), "SECRET")
		next.ServeHTTP(w, r)
	})
	front := httptest.NewServer(http.RedirectHandler(s.url("a"), http.StatusFound))
	defer front.Close()
	for _, client := range []*http.Client{nil, front.Client()} {
		store, key, err := blob.Resolve(t.Context(), front.URL+"/a?signature=SECRET", blob.Settings{Client: client})
		require.NoError(t, err)
		Must(store.Open(t.Context(), key))
	}
	require.EqualValues(t, 2, s.requests.Load())
}

func TestAPrefixIsFoundWhereMissingKeysAreForbidden(t *testing.T) {
	want, data := noise(t, 1, 10)
	s := newServer(t, "s3", new(fakestore.Store))
	s.put(t, "t/a.vortex", data)
	s.inject(edit(func(_ *http.Request, answer *httptest.ResponseRecorder) {
		if answer.Code == http.StatusNotFound {
			answer.Code = http.StatusForbidden
		}
	}))
	require.Equal(t, want, Must(numbers(t, Must(blob.OpenDataset(t.Context(), s.url("t"))))))
	_, err := blob.OpenDataset(t.Context(), s.url("none"))
	require.ErrorIs(t, err, fs.ErrPermission)
}

func TestKeysAreTakenAsWritten(t *testing.T) {
	keys := []string{"a b+c%20#&", "a/../b", "a//b", "a\x01b", "a__0x41__", "é"}
	slices.Sort(keys)
	for _, scheme := range buckets {
		fake := new(fakestore.Store)
		s := newServer(t, scheme, fake)
		t.Setenv("STORAGE_EMULATOR_HOST", s.endpoint+"/")
		store, _ := s.resolve(t, s.url(""))
		for _, key := range keys {
			upload := Must(store.Create(t.Context(), key))
			Must(upload.Write([]byte(key)))
			require.NoError(t, upload.Commit())
			require.EqualValues(t, len(key), Must(store.Open(t.Context(), key)).Size())
			stored := httptest.NewRecorder()
			fake.ServeHTTP(stored, &http.Request{Method: http.MethodGet, URL: &url.URL{Path: "/bucket/" + key}})
			require.Equal(t, key, stored.Body.String())
		}
		require.Equal(t, keys, Must(store.List(t.Context(), "", 0)))
	}
}
