package blob

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"net/http"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/writer"
)

// Create starts an upload, which sends its parts as they are written. Committing it
// replaces any object of that key. A web server cannot be written to.
func (s *Store) Create(ctx context.Context, key string) (writer.Destination, error) {
	return s.create(ctx, key, false)
}

// CreateNew is [Store.Create] for a key that must be free, both now and when the upload is
// committed. If it is not, the error is an [fs.ErrExist].
func (s *Store) CreateNew(ctx context.Context, key string) (writer.Destination, error) {
	return s.create(ctx, key, true)
}

func (s *Store) create(ctx context.Context, key string, onlyNew bool) (writer.Destination, error) {
	switch {
	case s.bucket == nil:
		return nil, format.Unsupportedf("%s: a web server cannot be written to; use an s3 or gs URL", s.Name(key))
	case key == "" || strings.HasSuffix(key, "/"):
		return nil, format.Invalidf("%s names a folder, not an object", s.Name(key))
	}
	if onlyNew {
		// Credentials that may only write cannot look, and are left to the condition on the upload.
		switch _, err := s.bucket.mark(ctx, key); {
		case err == nil:
			return nil, failed(ctx, s.Name(key), fs.ErrExist)
		case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission):
			return nil, failed(ctx, s.Name(key), err)
		}
	}
	multiple, atOnce := s.bucket.parts()
	u := &upload{store: s, to: target{key, onlyNew, rand.Text()}, caller: ctx}
	u.partBytes = (s.settings.PartBytes + multiple - 1) / multiple * multiple
	ctx, u.cancel = context.WithCancel(ctx)
	u.senders, u.sending = errgroup.WithContext(ctx)
	u.senders.SetLimit(atOnce)
	return u, nil
}

// upload sends full parts in the background. An object of one part takes one request.
type upload struct {
	store     *Store
	to        target
	partBytes int
	// sending ends with the caller's context, by cancel, or when a part fails.
	caller, sending context.Context //nolint:containedctx // Write and Commit take none.
	cancel          context.CancelFunc
	senders         *errgroup.Group

	session session // nil until the first part is full
	sent    int
	pending []byte
	ended   bool
	err     error
}

var errEnded = format.Invalidf("the upload has ended")

func (u *upload) Write(p []byte) (int, error) {
	if u.ended {
		return 0, errEnded
	}
	for rest := p; len(rest) > 0; {
		// A full part waits for a further byte, so that the last is never empty.
		if len(u.pending) == u.partBytes {
			if err := u.sendPending(); err != nil {
				u.end(u.explain(err))
				return 0, u.err
			}
		}
		n := min(len(rest), u.partBytes-len(u.pending))
		u.pending, rest = append(u.pending, rest[:n]...), rest[n:]
	}
	return len(p), nil
}

func (u *upload) sendPending() error {
	if u.session == nil {
		started, err := u.store.bucket.begin(u.sending, u.to)
		if err != nil {
			return err
		}
		u.session = started
	}
	number, data := u.sent, u.pending
	u.sent, u.pending = number+1, make([]byte, 0, u.partBytes)
	u.senders.Go(func() error {
		if err := u.sending.Err(); err != nil {
			return err
		}
		return u.session.send(u.sending, number, data)
	})
	if u.sending.Err() != nil {
		return cmp.Or(u.senders.Wait(), u.sending.Err())
	}
	return nil
}

func (u *upload) Commit() error {
	if !u.ended {
		u.end(u.explain(u.finish()))
	}
	return u.err
}

func (u *upload) finish() error {
	err := u.senders.Wait()
	switch {
	case err != nil:
		return err
	case u.session == nil:
		err = u.store.bucket.put(u.caller, u.to, u.pending)
	default:
		err = u.session.finish(u.caller, u.sent, u.pending)
	}
	// If an attempt arrived and its answer was lost, the next finds the key taken or the upload gone.
	if code := status(err); code == http.StatusPreconditionFailed || code == http.StatusNotFound {
		if mark, _ := u.store.bucket.mark(u.caller, u.to.key); mark == u.to.mark {
			return nil
		}
	}
	return err
}

// Discard waits until the parts that were sent have been removed.
func (u *upload) Discard() {
	if !u.ended {
		u.end(errEnded)
	}
}

func (u *upload) end(err error) {
	u.ended, u.err, u.pending = true, err, nil
	u.cancel()
	_ = u.senders.Wait()
	if err != nil && u.session != nil {
		// Parts are billed until they are removed, so that is tried even after the caller has given up.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(u.caller), u.store.settings.Stall)
		defer cancel()
		u.session.abort(ctx)
	}
}

func (u *upload) explain(err error) error {
	if u.to.onlyNew && status(err) == http.StatusPreconditionFailed {
		err = fs.ErrExist
	}
	return failed(u.caller, u.store.Name(u.to.key), err)
}
