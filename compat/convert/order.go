package convert

import (
	"context"

	"github.com/vortex/vortex/reader"
	"github.com/vortex/vortex/writer"
)

// fileOptions returns the options for writing a Vortex file. It records the order of the input's
// first file, as far as the rows turn out to follow that.
func (in *Input) fileOptions(ctx context.Context) []writer.Option {
	options := in.options.writerOptions()
	if first := in.firstFile(ctx); first != nil {
		order, _ := first.Order(ctx) // the rows can do without
		options = append([]writer.Option{writer.RecordOrder(order...)}, options...)
	}
	return options
}

// firstFile returns nil if the rows do not come file by file. It leaves any error for the scan to meet.
func (in *Input) firstFile(ctx context.Context) *reader.File {
	switch table := in.scanner.(type) {
	case *reader.File:
		return table
	case *reader.Union:
		for member := range table.Members(ctx, in.selection...) {
			return member.File
		}
	}
	return nil
}
