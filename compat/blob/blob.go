// Package blob reads and writes Vortex files in S3 and Google Cloud Storage, and reads them over HTTP.
//
// [Open], [OpenDataset] and [Create] take a URL and suit most needs. [Resolve] gives the
// [Store] behind a URL, for other settings or for many calls on one set of connections.
//
// A URL is one of these. A bucket's key is taken as it is written, with no percent-decoding.
//
//	s3://bucket/key?region=eu-west-1
//	gs://bucket/key?anonymous=true
//	https://host/path?signature=...
//
// Errors never show a URL's query, user or password. docs/object-stores.md lists the parameters.
package blob

import (
	"context"
	"fmt"

	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/reader/dataset"
	"github.com/vortex/vortex/writer"
)

// Open opens the file at a URL. That takes one request, or two if the footer is large.
// If the object is replaced afterwards, reads fail with [dataset.ErrChanged].
func Open(ctx context.Context, url string, opts ...reader.Option) (*reader.File, error) {
	store, key, err := Resolve(ctx, url, Settings{})
	if err != nil {
		return nil, err
	}
	object, err := store.Open(ctx, key)
	if err != nil {
		return nil, err
	}
	file, err := reader.New(ctx, object, opts...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", store.Name(key), err)
	}
	return file, nil
}

// OpenDataset opens the files under a bucket's prefix, or those that match a glob, as one
// table. [dataset.Find] has the rules, except that ? begins the URL's parameters.
func OpenDataset(ctx context.Context, url string, opts ...reader.Option) (*reader.Union, error) {
	store, pattern, err := Resolve(ctx, url, Settings{})
	if err != nil {
		return nil, err
	}
	return dataset.Open(ctx, store, pattern, opts...)
}

// Create is [writer.Create] for an object in a bucket. The file is uploaded while it is written,
// and appears when the writer is closed. A failure leaves any old object as it was.
func Create(ctx context.Context, url string, dt dtype.DType, opts ...writer.Option) (*writer.Writer, error) {
	store, key, err := Resolve(ctx, url, Settings{})
	if err != nil {
		return nil, err
	}
	upload, err := store.Create(ctx, key)
	if err != nil {
		return nil, err
	}
	return writer.Into(ctx, upload, dt, opts...)
}
