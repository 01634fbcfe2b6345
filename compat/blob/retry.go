package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"time"
)

// maxBackoff is about the longest wait between two attempts.
const maxBackoff = 10 * time.Second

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
		select {
		case <-time.After(s.wait(attempt)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// transient reports whether trying again may help.
func transient(err error) bool {
	if code := status(err); code != 0 {
		return code == http.StatusRequestTimeout || code == http.StatusTooManyRequests ||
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
