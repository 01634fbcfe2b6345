package blob

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/vortex/vortex/format"
)

// sharedTransport keeps connections from one store to the next.
var sharedTransport = sync.OnceValue(func() http.RoundTripper { return newTransport(func(*http.Transport) {}) })

// newTransport returns a tuned copy of the default transport, or that itself if the program has replaced it.
func newTransport(tune func(*http.Transport)) http.RoundTripper {
	base, ok := http.DefaultTransport.(*http.Transport)
	if !ok {
		return http.DefaultTransport
	}
	transport := base.Clone()
	manyConnections(transport)
	tune(transport)
	return transport
}

// connectWeb makes s the server of a URL. Every request carries that URL's user and query.
func (s *Store) connectWeb(location string) (key string, err error) {
	base, err := url.Parse(location)
	if err != nil || base.Host == "" {
		return "", format.Invalidf("not a valid URL") // the parser would quote it
	}
	client := cmp.Or(s.settings.Client, &http.Client{Transport: sharedTransport()})
	s.root = base.Scheme + "://" + base.Host + "/"
	s.get = func(ctx context.Context, key string, r request) (*response, error) {
		// The key stays escaped as it was, since a signature may cover that.
		target, err := url.Parse(s.root + key)
		if err != nil {
			return nil, err
		}
		target.User, target.RawQuery = base.User, base.RawQuery
		return getRange(ctx, client, target.String(), r)
	}
	return strings.TrimPrefix(base.EscapedPath(), "/"), nil
}

func getRange(ctx context.Context, client *http.Client, target string, want request) (*response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Range", want.bytes)
	req.Header.Set("Accept-Encoding", "identity")
	if want.ifMatch != "" {
		req.Header.Set("If-Match", want.ifMatch)
	}
	r, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	if r.StatusCode != http.StatusOK && r.StatusCode != http.StatusPartialContent {
		_, _ = io.CopyN(io.Discard, r.Body, 4<<10) // a short body that is read leaves the connection usable
		_ = r.Body.Close()
		return nil, &refusal{status: r.StatusCode}
	}
	return &response{
		body: r.Body, length: r.ContentLength,
		contentRange: r.Header.Get("Content-Range"), etag: r.Header.Get("ETag"), modified: r.Header.Get("Last-Modified"),
	}, nil
}
