package vortexio

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/vortex/vortex/compat/blob"
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/internal/support/atomicfile"
	"github.com/vortex/vortex/reader/dataset"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

// site is what a DoFn sets up on its worker.
type site struct {
	store    dataset.Store
	key      string
	registry *registry.Registry
}

func newSite(ctx context.Context, location, plugins string) (s site, err error) {
	if s.registry, err = registryNamed(plugins); err != nil {
		return s, err
	}
	if strings.Contains(location, "://") {
		s.store, s.key, err = blob.Resolve(ctx, location, blob.Settings{})
	} else {
		s.store, s.key = dataset.Disk{}, filepath.ToSlash(location)
	}
	return s, err
}

// child returns the key of a file in the site's folder.
func (s site) child(name string) string {
	if s.key == "" {
		return name
	}
	return strings.TrimSuffix(s.key, "/") + "/" + name
}

// create starts a file in the site's folder.
func (s site) create(ctx context.Context, name string) (writer.Destination, error) {
	if bucket, ok := s.store.(*blob.Store); ok {
		return bucket.Create(ctx, s.child(name))
	}
	if err := os.MkdirAll(s.key, 0o777); err != nil {
		return nil, fmt.Errorf("%w: %w", format.ErrIO, err)
	}
	file, err := atomicfile.Create(s.child(name))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", format.ErrIO, err)
	}
	return file, nil
}
