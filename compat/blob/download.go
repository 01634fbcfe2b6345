package blob

import (
	"context"
	"io"
	"net/http"
)

// Download writes a whole object to w. It makes one request, which is not tried again.
func (s *Store) Download(ctx context.Context, key string, w io.Writer) error {
	whole := request{method: http.MethodGet, url: s.address(key), header: headerOf("Accept-Encoding", "identity")}
	err := s.send(ctx, whole, func(r *http.Response) error {
		_, err := io.Copy(w, r.Body)
		return err
	})
	if err != nil {
		return failed(ctx, s.Name(key), err)
	}
	return nil
}
