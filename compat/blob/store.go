package blob

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/vortex/vortex/format"
)

// Settings tune a [Store]. A field that is zero has its default.
type Settings struct {
	// Attempts is how often a request is tried before a transient failure is final. The default is 6.
	Attempts int
	// Backoff is about the wait before the second attempt. It doubles for each later one. The default is 100 ms.
	Backoff time.Duration
	// Stall is how long a server may stay silent before an attempt is given up. The default is 30 s.
	Stall time.Duration
	// PartBytes is the size of the parts of an upload. The default is 16 MiB. S3 wants at least
	// 5 MiB, and at most 10,000 parts.
	PartBytes int
	// Client makes the requests of http and https URLs. Set it to add headers or certificates.
	Client *http.Client
}

func (s Settings) withDefaults() Settings {
	s.Attempts = cmp.Or(s.Attempts, 6)
	s.Backoff = cmp.Or(s.Backoff, 100*time.Millisecond)
	s.Stall = cmp.Or(s.Stall, 30*time.Second)
	s.PartBytes = cmp.Or(s.PartBytes, 16<<20)
	return s
}

// Store is a bucket or a web server. It is a dataset.Store, serves many goroutines at once,
// and needs no closing.
type Store struct {
	settings Settings
	// root is the URL of the empty key, with nothing secret in it.
	root string
	// address returns the URL from which an object is read.
	address func(key string) string
	client  *http.Client
	// bucket is nil for a web server.
	bucket bucket
}

// IsURL reports whether a location is one that [Resolve] takes, and not a path.
func IsURL(location string) bool {
	scheme, _, ok := strings.Cut(location, "://")
	return ok && slices.Contains([]string{"s3", "gs", "http", "https"}, strings.ToLower(scheme))
}

// Resolve returns the store that a URL is in, and its key there. For a bucket it finds
// the credentials, as the cloud's own tools do.
func Resolve(ctx context.Context, location string, settings Settings) (store *Store, key string, err error) {
	if !IsURL(location) {
		return nil, "", format.Invalidf("%s is not an s3, gs, http or https URL", Redact(location))
	}
	if min(int64(settings.Attempts), int64(settings.Backoff), int64(settings.Stall), int64(settings.PartBytes)) < 0 {
		return nil, "", format.Invalidf("a store's settings cannot be negative")
	}
	store = &Store{settings: settings.withDefaults()}
	scheme, rest, _ := strings.Cut(location, "://")
	scheme = strings.ToLower(scheme)
	if strings.HasPrefix(scheme, "http") {
		key, err = store.connectWeb(location)
	} else {
		key, err = store.connectBucket(ctx, scheme, rest)
	}
	if err != nil {
		return nil, "", failed(ctx, Redact(location), err)
	}
	return store, key, nil
}

// Name returns the URL of a key, with no parameters.
func (s *Store) Name(key string) string { return s.root + key }
