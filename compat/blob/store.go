package blob

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"gocloud.dev/blob"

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
	get  func(ctx context.Context, key string, r request) (*response, error)
	// bucket is nil for a web server.
	bucket *blob.Bucket
	// beforeWrite, if set, is a [blob.WriterOptions.BeforeWrite].
	beforeWrite func(as func(any) bool) error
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
	if scheme = strings.ToLower(scheme); strings.HasPrefix(scheme, "http") {
		key, err = store.connectWeb(location)
	} else {
		key, err = store.connectBucket(ctx, scheme, rest)
	}
	if err != nil {
		return nil, "", failed(ctx, Redact(location), err)
	}
	return store, key, nil
}

func (s *Store) connectBucket(ctx context.Context, scheme, rest string) (key string, err error) {
	rest, query, _ := strings.Cut(rest, "?")
	name, key, _ := strings.Cut(rest, "/")
	params, err := url.ParseQuery(query)
	switch {
	case err != nil:
		return "", format.Invalidf("the URL's parameters are malformed")
	case strings.ContainsAny(name, ":@"):
		return "", format.Invalidf("a bucket's URL takes no credentials and no port: see its endpoint parameter, and the environment")
	case name == "":
		return "", format.Invalidf("the URL names no bucket")
	}
	if s.root = scheme + "://" + name + "/"; scheme == "s3" {
		return key, s.connectS3(ctx, name, params)
	}
	return key, s.connectGCS(ctx, name, params)
}

// Name returns the URL of a key, with no parameters.
func (s *Store) Name(key string) string { return s.root + key }

// List returns the keys below a folder, as dataset.Store says. A web server cannot be listed.
func (s *Store) List(ctx context.Context, folder string, depth int) (keys []string, err error) {
	if s.bucket == nil {
		return nil, format.Unsupportedf("%s: the files on a web server cannot be listed", s.Name(folder))
	}
	options := &blob.ListOptions{Prefix: folder}
	if depth == 1 {
		options.Delimiter = "/"
	}
	for objects := s.bucket.List(options); ; {
		object, err := objects.Next(ctx)
		if err == io.EOF { //nolint:errorlint // a dropped connection wraps it, and is not the end
			return keys, nil
		}
		if err != nil {
			return nil, failed(ctx, s.Name(folder), plain(err))
		}
		if !object.IsDir && !strings.HasSuffix(object.Key, "/") {
			keys = append(keys, object.Key)
		}
	}
}

// plain returns an SDK's error as the server's answer, if it has one, since the rest can quote the request.
func plain(err error) error {
	if refused := cmp.Or(s3Refusal(err), gcsRefusal(err)); refused != nil {
		return refused
	}
	if network, ok := errors.AsType[*url.Error](err); ok {
		return network
	}
	return err
}

// manyConnections lets the concurrent reads of a few scans keep their connections.
func manyConnections(t *http.Transport) { t.MaxIdleConnsPerHost = 64 }
