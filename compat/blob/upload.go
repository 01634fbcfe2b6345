package blob

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"strings"

	"gocloud.dev/blob"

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
		exists, err := s.bucket.Exists(ctx, key)
		if err = plain(err); exists {
			err = fs.ErrExist
		}
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			return nil, failed(ctx, s.Name(key), err)
		}
	}
	sending, cancel := context.WithCancel(ctx)
	w, err := s.bucket.NewWriter(sending, key, &blob.WriterOptions{
		ContentType: "application/octet-stream", BufferSize: s.settings.PartBytes, IfNotExist: onlyNew, BeforeWrite: s.beforeWrite,
	})
	if err != nil {
		cancel()
		return nil, failed(ctx, s.Name(key), plain(err))
	}
	return &upload{w: w, cancel: cancel, explain: func(err error) error {
		if err = plain(err); onlyNew && status(err) == http.StatusPreconditionFailed {
			err = fs.ErrExist
		}
		return failed(ctx, s.Name(key), err)
	}}, nil
}

type upload struct {
	w       *blob.Writer
	cancel  context.CancelFunc
	explain func(error) error
	ended   bool
	err     error
}

var errEnded = format.Invalidf("the upload has ended")

func (u *upload) Write(p []byte) (int, error) {
	if u.ended {
		return 0, errEnded
	}
	n, err := u.w.Write(p)
	if err = u.explain(err); err != nil {
		u.Discard()
		u.err = err
	}
	return n, err
}

func (u *upload) Commit() error {
	if !u.ended {
		u.ended, u.err = true, u.explain(u.w.Close())
		u.cancel()
	}
	return u.err
}

// Discard waits until the parts that were sent have been removed.
func (u *upload) Discard() {
	if !u.ended {
		u.cancel() // so that closing does not complete the object
		u.ended, u.err = true, errEnded
		_ = u.w.Close()
	}
}
