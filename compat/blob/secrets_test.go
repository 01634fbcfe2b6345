package blob_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/compat/blob"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/test/fakestore"
	. "github.com/vortex/vortex/internal/test/testkit"
)

func TestRedact(t *testing.T) {
	for location, want := range map[string]string{
		"https://host/a@1/b.vortex":               "https://host/a@1/b.vortex",
		"https://host/a?sig=SECRET&by=a@SECRET":   "https://host/a",
		"https://host?sig=SECRET/x":               "https://host",
		"https://host/a#SECRET":                   "https://host/a",
		"https://SECRET:SECRET@host/a":            "https://host/a",
		"https://me:SECRET/SECRET@host/a?SECRET":  "https://host/a",
		"https://me:SECRET?SECRET@host/a":         "https://...",
		"s3://bucket/a#1%?endpoint=http://SECRET": "s3://bucket/a#1%",
		"s3://SECRET:SECRET/SECRET@bucket/a":      "s3://bucket/a",
		"what?.vortex":                            "what?.vortex",
	} {
		require.Equal(t, want, blob.Redact(location))
	}
}

func TestErrorsKeepSecrets(t *testing.T) {
	want, data := noise(t, 1, 200_000)
	s := newServer(t, "http", new(fakestore.Store))
	s.put(t, "a", data)
	gone := httptest.NewServer(nil)
	gone.Close()
	signed := strings.Replace(s.url("a"), "://", "://SECRET:SECRET@", 1) + "?signature=SECRET"
	redirect := func(to string) fault {
		return func(_ int64, w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.Header().Set("Location", to)
			w.WriteHeader(http.StatusFound)
		}
	}

	s.inject(func(_ int64, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if _, password, _ := r.BasicAuth(); password == "SECRET" && r.FormValue("signature") == "SECRET" {
			next.ServeHTTP(w, r)
		}
	})
	store, key := s.resolve(t, signed)
	require.Equal(t, want, Must(numbers(t, Must(blob.Open(t.Context(), signed)))), "every request carries them")
	object := Must(store.Open(t.Context(), key))

	for name, f := range map[string]fault{
		"hang up":               hangUp,
		"redirect to no server": redirect(gone.URL + "/b?signature=SECRET"),
		"endless redirects":     redirect("/b?signature=SECRET"),
		"malformed redirect":    redirect("http://SECRET:SECRET@127.0.0.1/%zz?a=b c&signature=SECRET"),
		"a body that quotes": func(_ int64, w http.ResponseWriter, r *http.Request, _ http.Handler) {
			http.Error(w, r.FormValue("signature"), http.StatusForbidden)
		},
	} {
		s.inject(f)
		_, openErr := store.Open(t.Context(), key)
		require.ErrorContains(t, openErr, s.url("a"), name)
		for _, err := range []error{openErr, object.ReadRange(t.Context(), make([]byte, 8), 0)} {
			require.ErrorIs(t, err, format.ErrIO, name)
			require.NotContains(t, fmt.Sprintf("%+v", err), "SECRET", name)
			if quoting, ok := errors.AsType[*url.Error](err); ok {
				require.NotContains(t, quoting.URL, "SECRET", name)
			}
		}
	}
}

func TestRedirectsAreFollowed(t *testing.T) {
	want, data := noise(t, 1, 200_000)
	s := newServer(t, "http", new(fakestore.Store))
	s.put(t, "a", data)
	front := httptest.NewServer(http.RedirectHandler(s.url("a"), http.StatusFound))
	defer front.Close()
	require.Equal(t, want, Must(numbers(t, Must(blob.Open(t.Context(), front.URL+"/latest")))))
}

func TestBadURLs(t *testing.T) {
	s := newServer(t, "s3", new(fakestore.Store))
	for location, message := range map[string]string{
		"ftp://SECRET@127.0.0.1/a":           "not an s3, gs, http or https URL",
		"http://me:SECRET/x@127.0.0.1/a":     "not a valid URL",
		"http://127.0.0.1/%zz?sig=SECRET":    "not a valid URL",
		"s3:///a":                            "names no bucket",
		"s3://me:SECRET@bucket/a":            "takes no credentials",
		"s3://bucket/a?token=SECRET":         `unknown query parameter "token"`,
		"s3://bucket/a?token=%SECRET":        "malformed",
		"s3://bucket/a?use_path_style=maybe": "true or false",
		"gs://bucket/a?token=SECRET":         "the only parameter",
	} {
		_, err := blob.Open(t.Context(), location)
		require.ErrorIs(t, err, format.ErrInvalid, location)
		require.ErrorContains(t, err, message)
		require.NotContains(t, err.Error(), "SECRET")
	}
	require.Zero(t, s.requests.Load())
}

func TestS3Parameters(t *testing.T) {
	s := newServer(t, "s3", new(fakestore.Store))
	unused := newServer(t, "s3", new(fakestore.Store)) // the environment now names this one
	signatures := make(chan string, 1)
	s.inject(func(_ int64, w http.ResponseWriter, r *http.Request, _ http.Handler) {
		signatures <- r.Header.Get("Authorization")
		w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
		w.WriteHeader(http.StatusMovedPermanently)
	})
	_, err := blob.Open(t.Context(), s.url("a")+"?region=eu-west-1&endpoint="+s.endpoint)
	require.ErrorContains(t, err, "region=eu-north-1")
	require.Contains(t, <-signatures, "/eu-west-1/")
	_, err = blob.Open(t.Context(), s.url("a")+"?anonymous=true&endpoint="+s.endpoint)
	require.Error(t, err)
	require.Empty(t, <-signatures)
	require.Zero(t, unused.requests.Load())
}
