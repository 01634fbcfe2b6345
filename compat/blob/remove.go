package blob

import (
	"context"
	"errors"
	"io/fs"

	"github.com/vortex/vortex/format"
)

// Remove deletes an object. It is no error if there is none.
func (s *Store) Remove(ctx context.Context, key string) error {
	if s.bucket == nil {
		return format.Unsupportedf("%s: nothing can be removed from a web server", s.Name(key))
	}
	if err := s.bucket.remove(ctx, key); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return failed(ctx, s.Name(key), err)
	}
	return nil
}
