package vortexio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/log"
	"github.com/cespare/xxhash/v2"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/internal/query/folders"
	"github.com/vortex/vortex/reader/dataset"
	"github.com/vortex/vortex/registry"
	"github.com/vortex/vortex/writer"
)

// WriteOptions tune [Write].
type WriteOptions struct {
	// Shards is the number of files, and so of workers that can write at once. It is from 1 to 99,999.
	Shards int
	// Plugins are those to write with.
	Plugins Plugins `json:"-"`
	// Keys seal the columns whose tags name a key. EncryptionContext is [writer.EncryptionContext].
	Keys              Keys `json:"-"`
	EncryptionContext string
	// Editions and Compact are as [writer.Editions] and [writer.Compact].
	Editions []string
	Compact  bool
	// PartitionBy puts rows in key=value folders, as folder.PartitionBy does. Each has up to Shards files.
	PartitionBy []string
	// SortBy is the order of each file, as [expr.ParseOrder] takes it, and SortMemory is [writer.SortMemory].
	SortBy     string
	SortMemory int
	// These are the writer's options of the same names.
	ReplaceInvalidUTF8, TruncateTimes, ZeroTimeAsNull bool
	// SkipBadRows leaves out a row that cannot be written, logs why, and counts it in bad_rows.
	SkipBadRows bool
}

// Write writes a bounded PCollection<T> to a folder or prefix, as files named like
// part-00002-of-00008.vortex, and then an empty file _SUCCESS. Rows come in no order.
//
// Retries neither lose nor repeat a row: a row's shard depends only on its value, and each shard
// appears whole or not at all, under a fixed name. For the same reason a pipeline that failed can be
// run again. The pipeline fails if the folder has a _SUCCESS, or Vortex files of other names.
func Write[T any](s beam.Scope, folder string, rows beam.PCollection, o WriteOptions) error {
	if _, err := shapeOf[T](); err != nil {
		return err
	}
	switch t := reflect.TypeFor[T](); {
	case folder == "" || o.Shards < 1 || o.Shards > 99_999:
		return format.Invalidf("writing needs a folder, and from 1 to 99,999 shards")
	case !rows.IsValid() || rows.Type().Type() != t:
		return format.Invalidf("the PCollection to write is not one of %s", t)
	}
	to := sink{Folder: folder, Plugins: o.Plugins.name, Keys: o.Keys.name, WriteOptions: o}
	manifest, err := checkSink[T](to)
	if err != nil {
		return err
	}
	s = s.Scope("vortexio.Write")
	// Were there several windows, each would replace the files of the one before.
	keyed := beam.ParDo(s, &shardFn[T]{Sink: to}, beam.WindowInto(s, window.NewGlobalWindows(), rows))
	everyShard := beam.ParDo(s, &prepareFn{Sink: to}, beam.Impulse(s))
	written := beam.ParDo(s, &writeFn[T]{Sink: to}, beam.GroupByKey(s, beam.Flatten(s, keyed, everyShard)))
	allWritten := beam.ParDo(s, &awaitFn{}, beam.Impulse(s), beam.SideInput{Input: written})
	// Prism may start a waiting step after a bundle has failed, but it then drops that step's output.
	beam.ParDo0(s, &finishFn{Sink: to, Manifest: manifest}, beam.Reshuffle(s, allWritten))
	return nil
}

const successMarker = "_SUCCESS"

// sink is what workers are told of a write.
type sink struct {
	Folder, Plugins, Keys string
	WriteOptions
}

// checkSink finds the mistakes in the options before the pipeline runs, and returns the manifest of a partitioned table.
func checkSink[T any](s sink) (manifest []byte, err error) {
	r, err := registryNamed(s.Plugins)
	if err != nil {
		return nil, err
	}
	e, err := newRowEncoder[T](context.Background(), s, r)
	if err != nil {
		return nil, err
	}
	w, err := e.newWriter(context.Background(), io.Discard, s, r)
	if err != nil {
		return nil, err
	}
	if w.Abort(); len(s.PartitionBy) == 0 {
		return nil, nil
	}
	return e.columns.Manifest().Bytes(), nil
}

func (e rowEncoder[T]) newWriter(ctx context.Context, out io.Writer, s sink, r *registry.Registry) (*writer.Writer, error) {
	keyring, err := keyringNamed(s.Keys)
	if err != nil {
		return nil, err
	}
	opts := append(e.batch.Options(), writer.Registry(r), writer.Editions(s.Editions...), writer.SortMemory(s.SortMemory),
		writer.Keys(keyring), writer.EncryptionContext([]byte(s.EncryptionContext)))
	if s.Compact {
		opts = append(opts, writer.Compact())
	}
	if s.SortBy != "" {
		order, err := expr.ParseOrder(s.SortBy)
		if err != nil {
			return nil, err
		}
		opts = append(opts, writer.SortBy(order...))
	}
	return writer.New(ctx, out, e.columns.FileType, opts...)
}

func (s sink) name(shard int) string { return fmt.Sprintf("part-%05d-of-%05d.vortex", shard, s.Shards) }

// prepareFn checks the folder before any shard is written. It then emits a blank for each shard,
// so that one with no rows is written too, and replaces that of an earlier run. Of partitions it knows only the earlier ones.
type prepareFn struct{ Sink sink }

func (fn *prepareFn) ProcessElement(ctx context.Context, _ []byte, emit func(string, []byte)) error {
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
		ours[fn.Sink.name(shard)] = true
	}
	var names []string
	for _, key := range existing {
		name := strings.TrimPrefix(key, at.child(""))
		if !ours[path.Base(name)] || strings.Count(name, "/") != len(fn.Sink.PartitionBy) {
			return fmt.Errorf("%s would be read as part of the output: %w", at.store.Name(key), fs.ErrExist)
		}
		names = append(names, name)
	}
	if len(fn.Sink.PartitionBy) == 0 {
		names = slices.Sorted(maps.Keys(ours))
	}
	for _, name := range names {
		emit(name, []byte{})
	}
	return nil
}

var badRows = beam.NewCounter("vortexio", "bad_rows")

// shardFn encodes a row, never as a blank, and keys it by the name of its file. A runner may compute
// a row again for one shard only, so a random or rotating key could lose or repeat it.
type shardFn[T any] struct {
	Sink sink

	rows rowEncoder[T]
}

func (fn *shardFn[T]) Setup(ctx context.Context) error {
	r, err := registryNamed(fn.Sink.Plugins)
	if err == nil {
		fn.rows, err = newRowEncoder[T](ctx, fn.Sink, r)
	}
	return err
}

func (fn *shardFn[T]) ProcessElement(ctx context.Context, row T, emit func(string, []byte)) error {
	folder, encoded, err := fn.rows.encode(ctx, row)
	switch {
	case err == nil:
		emit(folder+fn.Sink.name(int(xxhash.Sum64(encoded)%uint64(fn.Sink.Shards))), encoded)
	case fn.Sink.SkipBadRows && errors.Is(err, format.ErrInvalid):
		badRows.Inc(ctx, 1)
		log.Warnf(ctx, "vortexio: a row is left out: %v", err)
		return nil
	}
	return err
}

// writeFn writes one file, and emits its name once it is in place.
type writeFn[T any] struct {
	Sink sink

	at   site
	rows rowEncoder[T]
}

func (fn *writeFn[T]) Setup(ctx context.Context) (err error) {
	if fn.at, err = newSite(ctx, fn.Sink.Folder, fn.Sink.Plugins); err == nil {
		fn.rows, err = newRowEncoder[T](ctx, fn.Sink, fn.at.registry)
	}
	return err
}

func (fn *writeFn[T]) ProcessElement(ctx context.Context, name string, next func(*[]byte) bool) (string, error) {
	dest, err := fn.at.create(ctx, name)
	if err != nil {
		return "", err
	}
	defer dest.Discard()
	if err := fn.write(ctx, dest, next); err != nil {
		return "", fmt.Errorf("%s: %w", fn.at.store.Name(fn.at.child(name)), err)
	}
	return name, dest.Commit()
}

func (fn *writeFn[T]) write(ctx context.Context, out io.Writer, next func(*[]byte) bool) error {
	w, err := fn.rows.newWriter(ctx, out, fn.Sink, fn.at.registry)
	if err != nil {
		return err
	}
	defer w.Abort()
	for more := true; more; {
		var batch array.Array
		if batch, more, err = decodeRows(ctx, w.DType(), next); err != nil {
			return err
		}
		if err := w.Write(batch); err != nil {
			return err
		}
	}
	return w.Close()
}

// awaitFn passes its element on. Its side input makes it wait for every shard.
type awaitFn struct{}

func (*awaitFn) ProcessElement(element []byte, _ func(*string) bool) []byte { return element }

// finishFn marks the folder as finished.
type finishFn struct {
	Sink     sink
	Manifest []byte
}

func (fn *finishFn) ProcessElement(ctx context.Context, _ []byte) error {
	at, err := newSite(ctx, fn.Sink.Folder, "")
	if err != nil {
		return err
	}
	if len(fn.Manifest) > 0 {
		if err := at.put(ctx, folders.ManifestName, fn.Manifest); err != nil {
			return err
		}
	}
	return at.put(ctx, successMarker, nil)
}
