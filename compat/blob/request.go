package blob

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"
)

// request is one call to a server. It can be sent any number of times.
type request struct {
	method, url string
	header      http.Header
	body        []byte
}

// send makes one attempt at a request, and passes a successful answer to use, which may be
// nil. It gives up if the server falls silent, whether it is taking a body or giving one.
func (s *Store) send(ctx context.Context, r request, use func(*http.Response) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	patience := s.settings.Stall
	timer := time.AfterFunc(patience, func() { cancel(errStalled) })
	defer timer.Stop()
	err := s.exchange(ctx, r, use, func() { timer.Reset(patience) })
	if err != nil && errors.Is(context.Cause(ctx), errStalled) {
		return fmt.Errorf("%w for %s", errStalled, patience)
	}
	return withoutURL(err)
}

// call sends a request until it succeeds or fails for good.
func (s *Store) call(ctx context.Context, r request, use func(*http.Response) error) error {
	return s.retry(ctx, func() error { return s.send(ctx, r, use) })
}

func (s *Store) exchange(ctx context.Context, r request, use func(*http.Response) error, alive func()) error {
	req, err := http.NewRequestWithContext(ctx, r.method, r.url, nil)
	if err != nil {
		return err
	}
	maps.Copy(req.Header, r.header)
	if len(r.body) > 0 {
		req.ContentLength = int64(len(r.body))
		req.Body = watched{io.NopCloser(bytes.NewReader(r.body)), alive}
	}
	if s.bucket != nil {
		if err := s.bucket.authorize(req, r.body); err != nil {
			return err
		}
	}
	answer, err := s.client.Do(req)
	if err != nil {
		return err
	}
	defer answer.Body.Close() //nolint:errcheck // it was only read
	answer.Body = watched{answer.Body, alive}
	// Google answers 308 to each part of an upload but the last.
	goesOn := r.method == http.MethodPut && answer.StatusCode == http.StatusPermanentRedirect
	if answer.StatusCode/100 != 2 && !goesOn {
		return s.refusalIn(answer)
	}
	if use == nil {
		return nil
	}
	return use(answer)
}

func (s *Store) refusalIn(answer *http.Response) *refusal {
	// A short body that is read leaves the connection usable.
	body, _ := io.ReadAll(io.LimitReader(answer.Body, 16<<10))
	r := &refusal{status: answer.StatusCode, retryAfter: retryAfter(answer.Header)}
	if s.bucket != nil {
		s.bucket.explain(r, answer.Header, body)
	}
	return r
}

// decodeBody parses an answer of bounded size.
func decodeBody(answer *http.Response, unmarshal func([]byte, any) error, into any) error {
	body, err := io.ReadAll(io.LimitReader(answer.Body, 64<<20))
	if err != nil {
		return cutShort{err}
	}
	if err := unmarshal(body, into); err != nil {
		return cutShort{err}
	}
	return nil
}

// watched is a body that reports each sign of life.
type watched struct {
	io.ReadCloser
	alive func()
}

func (w watched) Read(p []byte) (int, error) {
	defer w.alive()
	return w.ReadCloser.Read(p)
}

// headerOf returns pairs of names and values as a header, leaving out the empty values.
func headerOf(pairs ...string) http.Header {
	header := http.Header{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			header.Set(pair[0], pair[1])
		}
	}
	return header
}
