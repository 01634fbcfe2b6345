package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// maxBackoff is about the longest wait between two attempts.
const maxBackoff = 10 * time.Second

// maxRetryAfter is the longest wait that a server can ask for. A longer one ends the attempts.
const maxRetryAfter = 5 * time.Minute

// retryAfter reads the header of that name, which holds seconds or a date.
func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(text)
	if err != nil {
		return 0
	}
	// The server's clock may differ from ours.
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(0, until.Sub(now))
}

// wait returns how long to wait after the given attempt, counting from 1. It varies, so that clients spread out.
func (s *Store) wait(attempt int) time.Duration {
	mean := min(min(s.settings.Backoff, maxBackoff)<<min(attempt-1, 20), maxBackoff)
	return mean/2 + rand.N(mean)
}

// retry calls try until it succeeds, fails for good, or has used up the attempts.
func (s *Store) retry(ctx context.Context, try func() error) error {
	for attempt := 1; ; attempt++ {
		err := try()
		if err == nil || !transient(err) {
			return err
		}
		if attempt == s.settings.Attempts {
			return fmt.Errorf("gave up after attempt %d: %w", attempt, err)
		}
		wait := s.wait(attempt)
		if refused, ok := errors.AsType[*refusal](err); ok {
			wait += refused.retryAfter
			if refused.retryAfter > maxRetryAfter {
				return fmt.Errorf("%w, and the server asks for a wait of %s", err, refused.retryAfter)
			}
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// transient reports whether trying again may help.
func transient(err error) bool {
	if refused, ok := errors.AsType[*refusal](err); ok {
		code := refused.status
		// S3 gives the first under 400, and the second under 409.
		return refused.code == "RequestTimeout" || refused.code == "ConditionalRequestConflict" ||
			code == http.StatusRequestTimeout || code == http.StatusTooManyRequests ||
			code >= http.StatusInternalServerError && code != http.StatusNotImplemented
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	_, socket := errors.AsType[*net.OpError](err)
	_, cut := errors.AsType[cutShort](err)
	timeout, ok := errors.AsType[net.Error](err)
	if socket || cut || ok && timeout.Timeout() || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, errStalled) {
		return true
	}
	// Package http has no types for these ways of losing a connection.
	text := err.Error()
	return strings.Contains(text, "http2: ") || strings.Contains(text, "stream error") || strings.Contains(text, "closed idle connection")
}

// cutShort is a failure in the middle of a response's body.
type cutShort struct{ error }

func (c cutShort) Error() string { return "the response was cut short: " + c.error.Error() }
func (c cutShort) Unwrap() error { return c.error }
