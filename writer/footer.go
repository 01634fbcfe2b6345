package writer

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/internal/file/retype"
	"github.com/vortex/vortex/registry"
)

// Summary describes a finished file.
type Summary struct {
	Rows, Bytes int64
	// Columns has an element for each field of a struct, or one for any other dtype.
	Columns []ColumnSummary
}

// ColumnSummary describes one column of a finished file.
type ColumnSummary struct {
	Name string
	// Bytes is the size of its segments. It is zero if the columns are not stored apart.
	Bytes int64
	Stats compute.Stats
}

// Summary describes the file once it has been closed.
func (w *Writer) Summary() Summary { return w.summary }

// SetMetadata stores a copy of value in the file, in place of any earlier one of that key.
// A key is 1 to 64 bytes of UTF-8, and a file takes 14 of them.
func (w *Writer) SetMetadata(key string, value []byte) error {
	const own = 2
	i := slices.IndexFunc(w.metadata, func(v container.Value) bool { return v.Key == key })
	switch {
	case w.ended:
		return format.Invalidf("the writer is closed")
	case key == "" || len(key) > container.MaxKeyLen || !utf8.ValidString(key):
		return format.Invalidf("metadata key %.70q is not 1 to %d bytes of UTF-8", key, container.MaxKeyLen)
	case key == container.ChecksumsKey || key == container.DTypeKey:
		return format.Invalidf("metadata key %q belongs to the writer", key)
	case i >= 0:
		w.metadata[i].Data = slices.Clone(value)
	case len(w.metadata) >= container.MaxEntries-own:
		return format.Limitf("a file takes at most %d metadata keys", container.MaxEntries-own)
	default:
		w.metadata = append(w.metadata, container.Value{Key: key, Data: slices.Clone(value)})
	}
	return nil
}

func (w *Writer) finish() (err error) {
	if len(w.pieces) == 0 {
		if err := w.openStack(); err != nil {
			return err
		}
	}
	if err := w.endStack(len(w.pieces) == 0); err != nil {
		return err
	}
	if err := w.flushSegments(); err != nil {
		return err
	}
	if err := w.withholdCategories(); err != nil {
		return err
	}
	all := w.joined()
	if err := w.attachPlugins(all.root); err != nil {
		return err
	}
	footer := container.Footer{ArrayIDs: w.sink.ids.IDs, Segments: w.sink.spans, Checksummed: w.sink.checksums, Appendix: w.numberedAppendix()}
	if footer.Layout, err = w.tree(all.root); err != nil {
		return err
	}
	w.encodeDTypes(&footer)
	columns := w.summarize(all)
	footer.Statistics = w.statistics(columns)
	end, err := footer.Encode(w.sink.offset, w.metadata)
	if err == nil {
		err = w.sink.write(end)
	}
	if err == nil {
		err = w.x.Context().Err()
	}
	if err == nil && w.file != nil {
		err = ioError(w.file.Commit())
	}
	if err == nil {
		w.summary = Summary{int64(all.root.Len), w.sink.offset, columns}
	}
	return err
}

// numberedAppendix returns the appendix with the final numbers of its segments in place of their handles.
func (w *Writer) numberedAppendix() container.Appendix {
	a := w.appendix
	a.BlockSums = w.sink.blockSums
	for i := range a.Attachments {
		a.Attachments[i].Segment = w.sink.numbers[a.Attachments[i].Segment]
	}
	for i := range a.Indexes {
		a.Indexes[i].Segment = w.sink.numbers[a.Indexes[i].Segment]
	}
	return a
}

func (w *Writer) encodeDTypes(footer *container.Footer) {
	distinct := retype.DistinctNames(w.stored)
	footer.DType = wire.EncodeDType(distinct)
	if !distinct.Equal(w.stored) {
		footer.NamedDTypes = [][]byte{wire.EncodeDType(w.stored), wire.EncodeDType(w.dt)}
	}
	if !w.stored.Equal(w.dt) {
		footer.FullDType = append([]byte{container.DTypeVersion}, wire.EncodeDType(retype.DistinctNames(w.dt))...)
	}
}

// tree checks what the stages produced, and gives segments their final numbers.
func (w *Writer) tree(written *layout.Written) (*layout.Tree, error) {
	if err := registry.Require(w.plan.target, written.ID); err != nil && !w.copiedLayouts[written] {
		return nil, err
	}
	t := &layout.Tree{ID: written.ID, Len: written.Len, Metadata: written.Metadata}
	for _, handle := range written.Segments {
		if int(handle) >= len(w.sink.numbers) {
			return nil, fmt.Errorf("%w: layout %s names a segment that it never stored", format.ErrPlugin, written.ID)
		}
		t.Segments = append(t.Segments, w.sink.numbers[handle])
	}
	for _, child := range written.Children {
		sub, err := w.tree(child)
		if err != nil {
			return nil, err
		}
		t.Children = append(t.Children, sub)
	}
	return t, nil
}

func (w *Writer) summarize(all piece) []ColumnSummary {
	fields := columnFields(w.stored)
	columns := make([]ColumnSummary, len(fields))
	for i, f := range fields {
		columns[i] = ColumnSummary{Name: f.Name, Stats: all.stats[i]}
		for _, part := range all.columns[i] {
			columns[i].Bytes += w.size(part)
		}
		if !f.DType.IsFloat() {
			columns[i].Stats.NaNs = compute.Unknown
		}
	}
	return columns
}

func (w *Writer) size(node *layout.Written) (size int64) {
	for _, handle := range node.Segments {
		size += int64(w.sink.spans[w.sink.numbers[handle]].Length)
	}
	for _, child := range node.Children {
		size += w.size(child)
	}
	return size
}

func (w *Writer) statistics(columns []ColumnSummary) []byte {
	if len(columns) == 0 {
		return nil
	}
	stats := make([]compute.Stats, len(columns))
	for i, c := range columns {
		stats[i] = c.Stats
	}
	return container.EncodeStatistics(stats)
}
