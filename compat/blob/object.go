package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/reader/dataset"
)

// request is one GET of a range.
type request struct {
	// bytes is the Range header, and ifMatch the If-Match header or empty.
	bytes, ifMatch string
}

// response is a successful answer to a request, with the headers that matter.
type response struct {
	body                         io.ReadCloser
	length                       int64
	contentRange, etag, modified string
}

// identity tells one version of an object from another.
type identity struct {
	size int64
	// modified is set only if etag is not.
	etag, modified string
}

// span returns which bytes a response holds, and of what.
func (r *response) span() (start, end int64, id identity, err error) {
	if id.etag = r.etag; id.etag == "" {
		id.modified = r.modified
	}
	if r.length == 0 { // an empty object has no range to give
		return 0, 0, id, nil
	}
	if r.contentRange == "" {
		return 0, 0, id, errNoRanges
	}
	var last int64
	if _, err := fmt.Sscanf(r.contentRange, "bytes %d-%d/%d", &start, &last, &id.size); err != nil || start < 0 || last < start || last >= id.size {
		return 0, 0, id, fmt.Errorf("the server's Content-Range, %.60q, does not give a range and the file's size", r.contentRange)
	}
	return start, last + 1, id, nil
}

// object is one version of a remote file.
type object struct {
	store *Store
	key   string
	id    identity
	// tail is the end of the file, from the request that opened it, until the reader has taken it.
	tail atomic.Pointer[[]byte]
}

// Open returns an object as a source for [reader.New]. It makes one request, which also brings the footer.
func (s *Store) Open(ctx context.Context, key string) (dataset.Object, error) {
	o := &object{store: s, key: key}
	err := o.open(ctx, fmt.Sprint("bytes=-", reader.Network().Tail))
	if code := status(err); errors.Is(err, errNoRanges) || code == http.StatusBadRequest ||
		code == http.StatusRequestedRangeNotSatisfiable || code == http.StatusNotImplemented {
		// Some servers, such as Azure's, count only from the start of a file.
		if err = o.open(ctx, "bytes=0-0"); status(err) == http.StatusRequestedRangeNotSatisfiable {
			err = nil // it is empty
		}
	}
	if err != nil {
		return nil, failed(ctx, s.Name(key), err)
	}
	return o, nil
}

func (o *object) open(ctx context.Context, bytes string) error {
	return o.store.retry(ctx, func() error {
		return o.fetch(ctx, request{bytes: bytes}, func(r *response) error {
			start, end, id, err := r.span()
			if o.id = id; err != nil || end != id.size || end-start > int64(reader.Network().Tail) {
				return err
			}
			tail := make([]byte, end-start)
			if _, err := io.ReadFull(r.body, tail); err != nil {
				return cutShort{err}
			}
			o.tail.Store(&tail)
			return nil
		})
	})
}

func (o *object) Size() int64         { return o.id.size }
func (o *object) Version() string     { return fmt.Sprint(o.id.size, " ", o.id.etag, o.id.modified) }
func (*object) IO() reader.IOSettings { return reader.Network() }

func (o *object) ReadRange(ctx context.Context, p []byte, offset int64) error {
	if offset < 0 || int64(len(p)) > o.id.size-offset {
		return failed(ctx, "", fmt.Errorf("no %d bytes at %d in a file of %d: %w", len(p), offset, o.id.size, io.ErrUnexpectedEOF))
	}
	if tail := o.tail.Load(); tail != nil && offset >= o.id.size-int64(len(*tail)) {
		if copy(p, (*tail)[len(*tail)-int(o.id.size-offset):]) == len(*tail) {
			o.tail.Store(nil)
		}
		return nil
	}
	for len(p) > 0 {
		// An attempt that gets this far before it breaks is not counted against the next.
		const progress = 32 << 10
		err := o.store.retry(ctx, func() error {
			n, err := o.readSome(ctx, p, offset)
			if p, offset = p[n:], offset+int64(n); n >= progress {
				return nil
			}
			return err
		})
		if err != nil {
			return failed(ctx, "", err)
		}
	}
	return nil
}

// readSome makes one request for p, and returns how much of it came.
func (o *object) readSome(ctx context.Context, p []byte, offset int64) (n int, err error) {
	want := request{bytes: fmt.Sprintf("bytes=%d-%d", offset, offset+int64(len(p))-1)}
	if strings.HasPrefix(o.id.etag, `"`) { // a weak tag never matches
		want.ifMatch = o.id.etag
	}
	err = o.fetch(ctx, want, func(r *response) error {
		// The answer is checked too, as not every server looks at If-Match.
		switch start, end, id, err := r.span(); {
		case id.etag != o.id.etag || id.modified != o.id.modified || err == nil && id.size != o.id.size:
			return dataset.ErrChanged
		case err != nil:
			return err
		case start != offset:
			return fmt.Errorf("asked for bytes from %d, the server sent those from %d", offset, start)
		default:
			if n, err = io.ReadFull(r.body, p[:min(int64(len(p)), end-start)]); err != nil {
				return cutShort{err}
			}
			return nil
		}
	})
	if code := status(err); code == http.StatusPreconditionFailed || code == http.StatusRequestedRangeNotSatisfiable || errors.Is(err, fs.ErrNotExist) {
		err = dataset.ErrChanged
	}
	return n, err
}

// fetch makes one request, and gives it up if the server falls silent.
func (o *object) fetch(ctx context.Context, want request, use func(*response) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	patience := o.store.settings.Stall
	timer := time.AfterFunc(patience, func() { cancel(errStalled) })
	defer timer.Stop()
	r, err := o.store.get(ctx, o.key, want)
	if err == nil {
		defer r.body.Close() //nolint:errcheck // it was only read
		r.body = watched{r.body, func() { timer.Reset(patience) }}
		err = use(r)
	}
	if err != nil && errors.Is(context.Cause(ctx), errStalled) {
		return fmt.Errorf("%w for %s", errStalled, patience)
	}
	return withoutURL(err)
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
