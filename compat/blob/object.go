package blob

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/reader/dataset"
)

// identity tells one version of an object from another.
type identity struct {
	size int64
	// modified is set only if etag is not.
	etag, modified string
}

// spanOf returns which bytes an answer holds, and of what. An answer with no range is the
// whole object, which servers may send when the range covers it: whole is the most that would.
func spanOf(r *http.Response, whole int64) (start, end int64, id identity, err error) {
	id.etag = r.Header.Get("ETag")
	if id.etag == "" {
		id.modified = r.Header.Get("Last-Modified")
	}
	contentRange := r.Header.Get("Content-Range")
	if r.ContentLength == 0 || r.StatusCode == http.StatusOK && contentRange == "" {
		id.size, err = lengthOf(r, whole)
		return 0, id.size, id, err
	}
	var last int64
	if _, err := fmt.Sscanf(contentRange, "bytes %d-%d/%d", &start, &last, &id.size); err != nil || start < 0 || last < start || last >= id.size {
		return 0, 0, id, fmt.Errorf("the server's Content-Range, %.60q, does not give a range and the file's size", contentRange)
	}
	return start, last + 1, id, nil
}

// lengthOf returns the length of a body of at most limit bytes. If no header gives it, the body is read ahead.
func lengthOf(r *http.Response, limit int64) (int64, error) {
	length := r.ContentLength
	if length < 0 {
		body, err := io.ReadAll(io.LimitReader(r.Body, limit+1))
		if err != nil {
			return 0, cutShort{err}
		}
		length, r.Body = int64(len(body)), io.NopCloser(bytes.NewReader(body))
	}
	if length > limit {
		return 0, ErrNoRanges
	}
	return length, nil
}

// object is one version of a remote file.
type object struct {
	store *Store
	key   string
	id    identity
	// tail is the end of the file, from the request that opened it, until the reader has taken it.
	tail atomic.Pointer[[]byte]
	// keepsTail says that the tail is the whole file, from a server that may know no ranges.
	keepsTail bool
}

// Open returns an object as a source for [reader.New]. It makes one request, which also brings the footer.
func (s *Store) Open(ctx context.Context, key string) (dataset.Object, error) {
	o := &object{store: s, key: key}
	err := o.open(ctx, fmt.Sprint("bytes=-", reader.Network().Tail))
	if code := status(err); errors.Is(err, ErrNoRanges) || code == http.StatusBadRequest ||
		code == http.StatusRequestedRangeNotSatisfiable || code == http.StatusNotImplemented {
		// Some servers, such as Azure's, count only from the start of a file.
		err = o.open(ctx, "bytes=0-0")
		if status(err) == http.StatusRequestedRangeNotSatisfiable {
			err = nil // it is empty
		}
	}
	if err != nil {
		return nil, failed(ctx, s.Name(key), err)
	}
	return o, nil
}

func (o *object) get(byteRange string) request {
	return request{method: http.MethodGet, url: o.store.address(o.key), header: headerOf("Range", byteRange, "Accept-Encoding", "identity")}
}

func (o *object) open(ctx context.Context, byteRange string) error {
	longestTail := int64(reader.Network().Tail)
	return o.store.call(ctx, o.get(byteRange), func(r *http.Response) error {
		start, end, id, err := spanOf(r, longestTail)
		o.id = id
		if err != nil || end != id.size || end-start > longestTail {
			return err
		}
		tail := make([]byte, end-start)
		if _, err := io.ReadFull(r.Body, tail); err != nil {
			return cutShort{err}
		}
		o.tail.Store(&tail)
		o.keepsTail = r.StatusCode == http.StatusOK
		return nil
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
		n := copy(p, (*tail)[len(*tail)-int(o.id.size-offset):])
		if n == len(*tail) && !o.keepsTail {
			o.tail.Store(nil)
		}
		return nil
	}
	for len(p) > 0 {
		// An attempt that gets this far before it breaks is not counted against the next.
		const progress = 32 << 10
		err := o.store.retry(ctx, func() error {
			n, err := o.readSome(ctx, p, offset)
			p, offset = p[n:], offset+int64(n)
			if n >= progress {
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
	want := o.get(fmt.Sprintf("bytes=%d-%d", offset, offset+int64(len(p))-1))
	if strings.HasPrefix(o.id.etag, `"`) { // a weak tag never matches
		want.header.Set("If-Match", o.id.etag)
	}
	var whole int64
	if int64(len(p)) == o.id.size {
		whole = o.id.size
	}
	err = o.store.send(ctx, want, func(r *http.Response) error {
		// The answer is checked too, as not every server looks at If-Match.
		switch start, end, id, err := spanOf(r, whole); {
		case id.etag != o.id.etag || id.modified != o.id.modified || err == nil && id.size != o.id.size:
			return dataset.ErrChanged
		case err != nil:
			return err
		case start != offset:
			return fmt.Errorf("asked for bytes from %d, the server sent those from %d", offset, start)
		default:
			if n, err = io.ReadFull(r.Body, p[:min(int64(len(p)), end-start)]); err != nil {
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
