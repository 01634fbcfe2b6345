package vortexio

import (
	"cmp"
	"context"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/vortex/vortex/format"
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
	// SplitBytes is about how much of a file makes one piece of work, before the runner
	// splits it further. The default is 64 MiB.
	SplitBytes int64
}

// Read returns a PCollection<T> of the rows of a file, folder, prefix or glob, found as by
// [dataset.Find] and matched as in a [reader.Union]. Only the columns that T has and the
// filter uses are read, and only where statistics do not rule the filter out.
//
// The files are listed once, when the pipeline runs. One that changes after that fails
// the pipeline with [dataset.ErrChanged].
func Read[T any](s beam.Scope, location string, o ReadOptions) (beam.PCollection, error) {
	src := source{Location: location, Where: o.Where, Plugins: o.Plugins.name}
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
type source struct{ Location, Where, Plugins string }

func (s source) filter() ([]reader.ScanOption, error) {
	if s.Where == "" {
		return nil, nil
	}
	condition, err := expr.Parse(s.Where)
	return []reader.ScanOption{reader.Where(condition)}, err
}

// planScan returns the options that choose T's columns and the source's rows, and the way to make a T of them.
func planScan[T any](src source, table reader.Table) (opts []reader.ScanOption, decoder gorows.Decoder, err error) {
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
	decoder, err = shape.Bind(dt, gorows.Reading{})
	return opts, decoder, err
}

// file is one file of a table, as it was when it was listed.
type file struct {
	Key, Version string
	Rows, Bytes  int64
	// Table is the encoded dtype of all the files together.
	Table []byte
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
	files, parts := make([]file, len(keys)), make([]reader.Part, len(keys))
	for i, key := range keys {
		parts[i] = reader.Part{Name: at.store.Name(key), Open: func(ctx context.Context) (reader.Source, error) {
			object, err := at.store.Open(ctx, key)
			if err == nil {
				files[i] = file{Key: key, Version: object.Version(), Bytes: object.Size()}
			}
			return object, err
		}}
	}
	union, err := reader.NewUnion(ctx, parts, reader.Registry(at.registry))
	if err != nil {
		return err
	}
	if _, _, err := planScan[T](fn.Source, union); err != nil {
		return fmt.Errorf("%s: %w", at.store.Name(at.key), err)
	}
	table := wire.EncodeDType(union.DType())
	for i, rows := range union.Files() {
		files[i].Rows, files[i].Table = rows.End-rows.Start, table
		if files[i].Rows > 0 {
			emit(files[i])
		}
	}
	return nil
}
