package blob

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
)

// bucket is what S3 and Google Cloud Storage do each in their own way. Objects are read by plain HTTP.
type bucket interface {
	// authorize adds credentials to a request that is about to be sent with the given body.
	authorize(r *http.Request, body []byte) error
	// explain adds to a refusal the store's name for it.
	explain(r *refusal, header http.Header, body []byte)
	// list returns the page of keys that a token stands for, and the token of the next, if any.
	list(ctx context.Context, prefix, delimiter, token string) (keys []string, next string, err error)
	// mark returns the [target.mark] of an object, which is empty if another program wrote it.
	mark(ctx context.Context, key string) (string, error)
	// remove deletes an object.
	remove(ctx context.Context, key string) error
	// put stores an object in one request.
	put(ctx context.Context, to target, data []byte) error
	// begin starts to store an object in parts.
	begin(ctx context.Context, to target) (session, error)
	// parts says what the size of a part must be a multiple of, and how many can be sent at once.
	parts() (multiple, atOnce int)
}

// target is an object that is being written.
type target struct {
	key     string
	onlyNew bool
	// mark is stored with the object. It tells whether an upload whose answer was lost has arrived.
	mark string
}

// markKey names the mark among an object's metadata.
const markKey = "vortex-upload"

// session is an upload in parts.
type session interface {
	// send stores a part that is not the last. They count from zero.
	send(ctx context.Context, number int, data []byte) error
	// finish stores the last part, after all the others, and makes the object appear.
	finish(ctx context.Context, number int, data []byte) error
	abort(ctx context.Context)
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
	s.root = scheme + "://" + name + "/"
	s.client = &http.Client{
		Transport: sharedTransport(),
		// A redirect would take the credentials elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	if scheme == "s3" {
		return key, s.connectS3(ctx, name, params)
	}
	return key, s.connectGCS(ctx, name, params)
}

// List returns the keys below a folder, as dataset.Store says. A web server cannot be listed.
func (s *Store) List(ctx context.Context, folder string, depth int) (keys []string, err error) {
	if s.bucket == nil {
		return nil, format.Unsupportedf("%s: the files on a web server cannot be listed", s.Name(folder))
	}
	var delimiter, token string
	if depth == 1 {
		delimiter = "/"
	}
	for {
		page, next, err := s.bucket.list(ctx, folder, delimiter, token)
		if err == nil && next != "" && next == token {
			err = errors.New("the server repeats a page of its listing")
		}
		if err != nil {
			return nil, failed(ctx, s.Name(folder), err)
		}
		keys = append(keys, slices.DeleteFunc(page, func(key string) bool { return strings.HasSuffix(key, "/") })...)
		if next == "" {
			return keys, nil
		}
		token = next
	}
}
