package vortexio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"
	"github.com/cespare/xxhash/v2"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/bridge/gorows"
	"github.com/vortex/vortex/reader/dataset"
	"github.com/vortex/vortex/writer"
)

// WriteOptions tune [Write].
type WriteOptions struct {
	// Shards is the number of files, and so of workers that can write at once. It is from 1 to 99,999.
	Shards int
	// Plugins are those to write with.
	Plugins Plugins
	// Editions and Compact are as [writer.Editions] and [writer.Compact].
	Editions []string
	Compact  bool
}

// Write writes a bounded PCollection<T> to a folder or prefix, as files named like
// part-00002-of-00008.vortex, and then an empty file _SUCCESS. Rows come in no order.
//
// Retries neither lose nor repeat a row: a row's shard depends only on its value, and each shard
// appears whole or not at all, under a fixed name. For the same reason a pipeline that failed can be
// run again. The pipeline fails if the folder has a _SUCCESS, or Vortex files of other names.
func Write[T any](s beam.Scope, folder string, rows beam.PCollection, o WriteOptions) error {
	shape, err := shapeOf[T]()
	if err != nil {
		return err
	}
	switch t := reflect.TypeFor[T](); {
	case folder == "" || o.Shards < 1 || o.Shards > 99_999:
		return format.Invalidf("writing needs a folder, and from 1 to 99,999 shards")
	case !rows.IsValid() || rows.Type().Type() != t:
		return format.Invalidf("the PCollection to write is not one of %s", t)
	}
	if err := shape.Writable(); err != nil {
		return err
	}
	to := sink{Folder: folder, Shards: o.Shards, Plugins: o.Plugins.name, Editions: o.Editions, Compact: o.Compact}
	s = s.Scope("vortexio.Write")
	// Were there several windows, each would replace the files of the one before.
	keyed := beam.ParDo(s, &shardFn[T]{Shards: o.Shards}, beam.WindowInto(s, window.NewGlobalWindows(), rows))
	everyShard := beam.ParDo(s, &prepareFn{Sink: to}, beam.Impulse(s))
	written := beam.ParDo(s, &writeFn[T]{Sink: to}, beam.GroupByKey(s, beam.Flatten(s, keyed, everyShard)))
	beam.ParDo0(s, &finishFn{Sink: to}, beam.Impulse(s), beam.SideInput{Input: written})
	return nil
}

const successMarker = "_SUCCESS"

// sink is what workers are told of a write.
type sink struct {
	Folder, Plugins string
	Shards          int
	Editions        []string
	Compact         bool
}

func (s sink) name(shard int) string { return fmt.Sprintf("part-%05d-of-%05d.vortex", shard, s.Shards) }

// prepareFn checks the folder before any shard is written. It then emits a blank for each shard,
// so that one with no rows is written too, and replaces that of an earlier run.
type prepareFn struct{ Sink sink }

func (fn *prepareFn) ProcessElement(ctx context.Context, _ []byte, emit func(int, []byte)) error {
	at, err := newSite(ctx, fn.Sink.Folder, fn.Sink.Plugins)
	if err != nil {
		return err
	}
	// Opening the marker would not do: S3 may answer "forbidden" for a key that is missing.
	listed, err := at.store.List(ctx, at.child(""), 1)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if slices.Contains(listed, at.child(successMarker)) {
		return fmt.Errorf("%s has the output of a finished pipeline: %w", at.store.Name(at.key), fs.ErrExist)
	}
	existing, err := dataset.Find(ctx, at.store, at.child(""))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	ours := make(map[string]bool, fn.Sink.Shards)
	for shard := range fn.Sink.Shards {
		ours[at.child(fn.Sink.name(shard))] = true
	}
	for _, key := range existing {
		if !ours[key] {
			return fmt.Errorf("%s would be read as part of the output: %w", at.store.Name(key), fs.ErrExist)
		}
	}
	for shard := range fn.Sink.Shards {
		emit(shard, []byte{})
	}
	return nil
}

// shardFn encodes a row, never as a blank, and keys it by its shard. A runner may compute
// a row again for one shard only, so a random or rotating key could lose or repeat it.
type shardFn[T any] struct {
	Shards int

	shape *gorows.Shape
}

func (fn *shardFn[T]) Setup() (err error) {
	fn.shape, err = gorows.Of[T]()
	return err
}

func (fn *shardFn[T]) ProcessElement(ctx context.Context, row T) (shard int, encoded []byte, err error) {
	encoded, err = encodeRow(ctx, fn.shape, row)
	return int(xxhash.Sum64(encoded) % uint64(fn.Shards)), encoded, err
}

// writeFn writes one shard, and emits its number once it is in place.
type writeFn[T any] struct {
	Sink sink

	at    site
	shape *gorows.Shape
}

func (fn *writeFn[T]) Setup(ctx context.Context) (err error) {
	if fn.shape, err = gorows.Of[T](); err != nil {
		return err
	}
	fn.at, err = newSite(ctx, fn.Sink.Folder, fn.Sink.Plugins)
	return err
}

func (fn *writeFn[T]) ProcessElement(ctx context.Context, shard int, next func(*[]byte) bool) (int, error) {
	name := fn.Sink.name(shard)
	dest, err := fn.at.create(ctx, name)
	if err != nil {
		return 0, err
	}
	defer dest.Discard()
	if err := fn.write(ctx, dest, next); err != nil {
		return 0, fmt.Errorf("%s: %w", fn.at.store.Name(fn.at.child(name)), err)
	}
	return shard, dest.Commit()
}

func (fn *writeFn[T]) write(ctx context.Context, out io.Writer, next func(*[]byte) bool) error {
	opts := []writer.Option{writer.Registry(fn.at.registry), writer.Editions(fn.Sink.Editions...)}
	if fn.Sink.Compact {
		opts = append(opts, writer.Compact())
	}
	fn.shape.Schemes(func(column, scheme string) { opts = append(opts, writer.Scheme(column, scheme)) })
	w, err := writer.New(ctx, out, fn.shape.DType, opts...)
	if err != nil {
		return err
	}
	defer w.Abort()
	for more := true; more; {
		var batch array.Array
		if batch, more, err = decodeRows(ctx, fn.shape.DType, next); err != nil {
			return err
		}
		if err := w.Write(batch); err != nil {
			return err
		}
	}
	return w.Close()
}

// finishFn marks the folder as finished. Its side input makes it wait for every shard.
type finishFn struct{ Sink sink }

func (fn *finishFn) ProcessElement(ctx context.Context, _ []byte, _ func(*int) bool) error {
	at, err := newSite(ctx, fn.Sink.Folder, "")
	if err != nil {
		return err
	}
	marker, err := at.create(ctx, successMarker)
	if err != nil {
		return err
	}
	return marker.Commit()
}
