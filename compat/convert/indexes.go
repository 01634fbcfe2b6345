package convert

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// indexOptions returns the options that build some indexes again, less those that a file of dt cannot have.
func (in *Input) indexOptions(ctx context.Context, indexes []reader.Index, dt dtype.DType) (options []writer.Option) {
	for _, index := range indexes {
		option := writer.Index(index.Column, in.indexKind(index.ID))
		if trial, err := writer.New(ctx, io.Discard, dt, writer.Registry(in.options.Registry), option); err == nil {
			trial.Abort()
			options = append(options, option)
		}
	}
	return options
}

// indexKind is empty if no plugin builds such an index.
func (in *Input) indexKind(id format.IndexID) string {
	for _, plugin := range in.options.Registry.Plugins() {
		for _, w := range plugin.IndexWriters {
			if w.ID == id {
				return w.Name
			}
		}
	}
	return ""
}

// sharedIndexes returns those that cover all the rows of the input's files. It leaves any error for the scan to meet.
func (in *Input) sharedIndexes(ctx context.Context) []reader.Index {
	table, ok := in.scanner.(byFile)
	if !ok {
		return nil
	}
	shared, err := indexesOfAll(ctx, table, in.selection)
	if errors.Is(err, format.ErrUnsupported) { // the selection does not go file by file
		shared, _ = indexesOfAll(ctx, table, nil)
	}
	return shared
}

func indexesOfAll(ctx context.Context, table byFile, selection []reader.ScanOption) (shared []reader.Index, _ error) {
	for member, err := range table.Members(ctx, selection...) {
		if err != nil {
			return nil, err
		}
		if member.File.NumRows() == 0 {
			continue
		}
		own := member.File.Indexes()
		if shared == nil {
			shared = slices.Clone(own)
		}
		shared = slices.DeleteFunc(shared, func(wanted reader.Index) bool {
			return !slices.ContainsFunc(own, func(index reader.Index) bool {
				return index.ID == wanted.ID && index.Column == wanted.Column && index.Rows == member.File.NumRows()
			})
		})
		if len(shared) == 0 {
			break
		}
	}
	return shared, nil
}
