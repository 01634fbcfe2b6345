package blob

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/vortex/vortex/format"
)

var (
	// ErrNoRanges reports a server that sends only whole files. [Store.Download] reads from it.
	ErrNoRanges = errors.New("the server ignores Range requests, so the file cannot be read in parts: download it first")
	errStalled  = errors.New("the server was silent")
)

// Redact returns a URL without its query, fragment, user and password, for messages.
func Redact(location string) string {
	scheme, rest, ok := strings.Cut(location, "://")
	if !ok {
		return location
	}
	web := strings.HasPrefix(strings.ToLower(scheme), "http")
	// A password may hold any character, even where that makes the URL invalid.
	_, err := url.Parse(location)
	if host, _, _ := strings.Cut(rest, "/"); web && err != nil || !web && strings.ContainsAny(host, ":@") {
		before, after, _ := strings.Cut(rest, "?")
		rest = before[strings.LastIndex(before, "@")+1:]
		if !strings.Contains(before, "@") && strings.Contains(after, "@") {
			rest = "..."
		}
	}
	rest, _, _ = strings.Cut(rest, "?")
	if web {
		rest, _, _ = strings.Cut(rest, "#")
	}
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + rest[strings.LastIndex(host, "@")+1:]
}

// secrets matches the query, and the user and password, of URLs that other packages quote, such as a redirect's.
var secrets = regexp.MustCompile(`\?[^"]*|(//)[^/"]*@`)

// failure is an error of a store. It is a [format.ErrIO] unless its cause is the caller's mistake.
type failure struct {
	name  string // of the object; empty where the caller adds it
	cause error
}

// failed returns what to tell the caller of err, which may be nil.
func failed(ctx context.Context, name string, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return &failure{name, withoutURL(err)}
}

// withoutURL drops the outer error of an HTTP client, which has the whole URL for any caller to find.
func withoutURL(err error) error {
	if quoting, ok := err.(*url.Error); ok { //nolint:errorlint // any wrapping says more, and is kept
		return withoutURL(quoting.Err)
	}
	return err
}

func (f *failure) Error() string {
	text := secrets.ReplaceAllString(f.cause.Error(), "$1")
	if f.name == "" {
		return text
	}
	return f.name + ": " + text
}

func (f *failure) Unwrap() []error {
	if errors.Is(f.cause, format.ErrInvalid) || errors.Is(f.cause, format.ErrUnsupported) {
		return []error{f.cause}
	}
	return []error{format.ErrIO, f.cause}
}

// refusal is a server's answer that is not success. Its body is left out, as it can quote a signature.
type refusal struct {
	status int
	// code is the store's name for the refusal, and advice what to do about it.
	code, advice string
	// retryAfter is how long the server asks to be left alone.
	retryAfter time.Duration
}

func (r *refusal) Error() string {
	text := strings.TrimSpace(fmt.Sprint(r.status, " ", http.StatusText(r.status)))
	if r.code != "" {
		text += fmt.Sprintf(" (%.80s)", r.code)
	}
	if r.advice != "" {
		text += ": " + r.advice
	}
	return text
}

func (r *refusal) Is(target error) bool {
	switch r.status {
	case http.StatusNotFound, http.StatusGone:
		return target == fs.ErrNotExist
	case http.StatusUnauthorized, http.StatusForbidden:
		return target == fs.ErrPermission
	}
	return false
}

// status returns that of a refusal, or 0 for any other error.
func status(err error) int {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.status
	}
	return 0
}
