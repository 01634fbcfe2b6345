package blob

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/vortex/vortex/format"
)

// sharedTransport keeps connections from one store to the next. It is a tuned copy of the
// default transport, or that itself if the program has replaced it.
var sharedTransport = sync.OnceValue(func() http.RoundTripper {
	base, ok := http.DefaultTransport.(*http.Transport)
	if !ok {
		return http.DefaultTransport
	}
	return withManyConnections(base)
})

// withManyConnections returns a copy of t in which the concurrent reads of a few scans keep their connections.
func withManyConnections(t *http.Transport) *http.Transport {
	t = t.Clone()
	t.MaxIdleConnsPerHost = 64
	return t
}

// connectWeb makes s the server of a URL. Every request carries that URL's user and query.
func (s *Store) connectWeb(location string) (key string, err error) {
	base, err := url.Parse(location)
	if err != nil || base.Host == "" {
		return "", format.Invalidf("not a valid URL") // the parser would quote it
	}
	s.client = withoutReferer(*cmp.Or(s.settings.Client, &http.Client{Transport: sharedTransport()}))
	s.root = base.Scheme + "://" + base.Host + "/"
	server := url.URL{Scheme: base.Scheme, User: base.User, Host: base.Host}
	query := url.URL{RawQuery: base.RawQuery}
	// The key stays escaped as it was, since a signature may cover that.
	s.address = func(key string) string { return server.String() + "/" + key + query.String() }
	return strings.TrimPrefix(base.EscapedPath(), "/"), nil
}

// withoutReferer returns a client that does not tell a redirect's target the URL that led there, whose query is a secret.
func withoutReferer(client http.Client) *http.Client {
	check := client.CheckRedirect
	client.CheckRedirect = func(next *http.Request, before []*http.Request) error {
		const mostRedirects = 10
		next.Header.Del("Referer")
		switch {
		case check != nil:
			return check(next, before)
		case len(before) >= mostRedirects:
			return fmt.Errorf("stopped after %d redirects", mostRedirects)
		}
		return nil
	}
	return &client
}
