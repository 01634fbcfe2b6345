package vortexio

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/vortex/vortex/compat/blob"
	"github.com/vortex/vortex/reader/dataset"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
	"github.com/vortex/vortex/writer/folder"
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
	return folder.Disk{}.Create(ctx, s.child(name))
}

func (s site) put(ctx context.Context, name string, data []byte) error {
	file, err := s.create(ctx, name)
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := file.Write(data); err != nil {
		return err
	}
	return file.Commit()
}
