package vortexio

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/bridge/gorows"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/reader/dataset"
)

// ReadOptions tune [Read]. The zero value is ready for use.
type ReadOptions struct {
	// Where is a filter, as [expr.Parse] takes it. It may use columns that the rows' type lacks.
	Where string
	// Plugins are those that the files need.
	Plugins Plugins
	// Keys open encrypted columns. EncryptionContext is [reader.EncryptionContext].
	Keys              Keys
	EncryptionContext string
	// RequireEncrypted refuses a file in which a column is in the clear, though its field's tag names a key.
	RequireEncrypted bool
	// SplitBytes is about how much of a file makes one piece of work, before the runner
	// splits it further. The default is 64 MiB.
	SplitBytes int64
	// Partitions reads the names of key=value folders as columns. A file that Where rules out by them is not opened.
	Partitions bool
	// Strict and NullAsZero are the reader's options of the same names.
	Strict, NullAsZero bool
}

// Read returns a PCollection<T> of the rows of a file, folder, prefix or glob, found as by
// [dataset.Find] and matched as in a [reader.Union]. Only the columns that T has and the
// filter uses are read, and only where statistics do not rule the filter out.
//
// The files are listed once, when the pipeline runs. One that changes after that fails
// the pipeline with [dataset.ErrChanged].
func Read[T any](s beam.Scope, location string, o ReadOptions) (beam.PCollection, error) {
	src := source{
		Location: location, Where: o.Where, Plugins: o.Plugins.name, Partitions: o.Partitions, Strict: o.Strict, NullAsZero: o.NullAsZero,
		Keys: o.Keys.name, EncryptionContext: o.EncryptionContext, RequireEncrypted: o.RequireEncrypted,
	}
	if _, err := shapeOf[T](); err != nil {
		return beam.PCollection{}, err
	}
	if _, err := src.filter(); err != nil {
		return beam.PCollection{}, err
	}
	if location == "" || o.SplitBytes < 0 {
		return beam.PCollection{}, format.Invalidf("reading needs a location, and a SplitBytes that is not negative")
	}
	s = s.Scope("vortexio.Read")
	files := beam.ParDo(s, &listFn[T]{Source: src}, beam.Impulse(s))
	return beam.ParDo(s, &readFn[T]{Source: src, SplitBytes: cmp.Or(o.SplitBytes, 64<<20)}, files), nil
}

// source is what workers are told of a read.
type source struct {
	Location, Where, Plugins, Keys, EncryptionContext string
	Partitions, Strict, NullAsZero, RequireEncrypted  bool
}

// openFiles opens some of the source's files, to be read as values of T.
func openFiles[T any](ctx context.Context, s source, at site, parts []reader.Part, opts ...reader.Option) (*reader.Union, error) {
	keyring, err := keyringNamed(s.Keys)
	if err != nil {
		return nil, err
	}
	shape, err := gorows.Of[T]()
	if err != nil {
		return nil, err
	}
	shape.EachField(func(path []string, _ bool, tag gorows.Choices) {
		if s.RequireEncrypted && tag.KeyID != "" {
			opts = append(opts, reader.RequireEncrypted(strings.Join(path, ".")))
		}
	})
	opts = append(opts, reader.Registry(at.registry), reader.Keys(keyring), reader.EncryptionContext([]byte(s.EncryptionContext)))
	return reader.NewUnion(ctx, parts, opts...)
}

func (s source) filter() ([]reader.ScanOption, error) {
	if s.Where == "" {
		return nil, nil
	}
	condition, err := expr.Parse(s.Where)
	return []reader.ScanOption{reader.Where(condition)}, err
}

// planScan returns the options that choose T's columns and the source's rows, and the way to make a T of them.
// Stored is the dtype of the file that is to be read.
func planScan[T any](src source, table reader.Table, stored dtype.DType) (opts []reader.ScanOption, decoder gorows.Decoder, err error) {
	shape, err := gorows.Of[T]()
	if err != nil {
		return nil, decoder, err
	}
	if opts, err = src.filter(); err != nil {
		return nil, decoder, err
	}
	positions, isStruct, err := shape.Columns(table.DType())
	if err != nil {
		return nil, decoder, err
	}
	if isStruct {
		opts = append(opts, reader.Fields(positions...))
	}
	dt, err := table.ScanDType(opts...)
	if err != nil {
		return nil, decoder, err
	}
	isZero := func(path string) bool { return src.NullAsZero || lacks(stored, path) }
	decoder, err = shape.Bind(dt, gorows.Reading{Strict: src.Strict, NullIsZero: isZero})
	return opts, decoder, err
}

// lacks reports whether dt has no field at a path of names, joined by dots.
func lacks(dt dtype.DType, path string) bool {
	for dt.Elem().Kind() != dtype.KindNull {
		dt = dt.Elem()
	}
	return path != "" && !slices.ContainsFunc(dt.Fields(), func(f dtype.Field) bool {
		rest, within := strings.CutPrefix(path, f.Name+".")
		return path == f.Name || within && !lacks(f.DType, rest)
	})
}

// file is one file of a table, as it was when it was listed.
type file struct {
	Key, Version string
	Rows, Bytes  int64
	// Table is the encoded dtype of all the files together.
	Table []byte
	// Constants is the encoded values of its folders, and ConstantsType their dtype.
	Constants, ConstantsType []byte
}

// listFn finds the files, and checks that they agree with each other, with T and with the filter.
type listFn[T any] struct{ Source source }

func (fn *listFn[T]) ProcessElement(ctx context.Context, _ []byte, emit func(file)) error {
	at, err := newSite(ctx, fn.Source.Location, fn.Source.Plugins)
	if err != nil {
		return err
	}
	keys, err := dataset.Find(ctx, at.store, at.key)
	if err != nil {
		return err
	}
	files, parts, err := fn.parts(ctx, at, keys)
	if err != nil {
		return err
	}
	if where, _ := fn.Source.filter(); fn.Source.Partitions && where != nil {
		// This opens just the files that the filter leaves by their folders.
		if _, err := openFiles[T](ctx, fn.Source, at, parts, reader.OpenAsNeeded(where...)); err != nil {
			return err
		}
		parts = slices.DeleteFunc(parts, func(p reader.Part) bool { return files[p.Name].Bytes == 0 })
	}
	union, err := openFiles[T](ctx, fn.Source, at, parts)
	if err != nil {
		return err
	}
	if _, _, err := planScan[T](fn.Source, union, union.DType()); err != nil {
		return fmt.Errorf("%s: %w", at.store.Name(at.key), err)
	}
	table := wire.EncodeDType(union.DType())
	for i, rows := range union.Files() {
		f, constants := files[parts[i].Name], parts[i].Constants
		if f.Rows, f.Table = rows.End-rows.Start, table; !constants.IsNull() {
			f.Constants, f.ConstantsType = wire.EncodeScalar(constants), wire.EncodeDType(constants.DType())
		}
		if f.Rows > 0 {
			emit(*f)
		}
	}
	return nil
}

// parts returns one for each key, and by its name the file, which opening the part fills in.
func (fn *listFn[T]) parts(ctx context.Context, at site, keys []string) (files map[string]*file, parts []reader.Part, err error) {
	if files, parts = map[string]*file{}, make([]reader.Part, len(keys)); fn.Source.Partitions {
		if parts, err = dataset.Partitions(ctx, at.store, keys, at.registry); err != nil {
			return nil, nil, err
		}
	}
	for i, key := range keys {
		f := &file{Key: key}
		files[at.store.Name(key)], parts[i].Name = f, at.store.Name(key)
		parts[i].Open = func(ctx context.Context) (reader.Source, error) {
			object, err := at.store.Open(ctx, key)
			if err == nil {
				f.Version, f.Bytes = object.Version(), object.Size()
			}
			return object, err
		}
	}
	return files, parts, nil
}
