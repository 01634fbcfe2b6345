package reader

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/internal/support/pool"
	"github.com/vortex/vortex/internal/support/safely"
)

// Verify reads all of the file, and yields an error for each part that is damaged or that it cannot
// read: it checks every segment, index and metadata entry against its checksum, and decodes every
// value. It goes on after a failure. The footer was checked when the file was opened.
//
// Unless [File.HasChecksums], damage that still decodes to valid values goes unseen.
func (f *File) Verify(ctx context.Context) iter.Seq[error] {
	return func(yield func(error) bool) {
		report := func(err error) bool { return err == nil || yield(err) && ctx.Err() == nil }
		for _, key := range f.MetadataKeys() {
			if _, err := f.Metadata(ctx, key); !report(err) {
				return
			}
		}
		for _, name := range f.AttachmentNames() {
			if _, err := f.Attachment(ctx, name); !report(err) {
				return
			}
		}
		for _, c := range f.storedColumns(expr.Path{DType: f.dt}) {
			if !f.verifyRows(ctx, c, report) {
				return
			}
		}
		if !f.verifyAsides(ctx, f.root, false, report) {
			return
		}
		for _, part := range f.footer.parsed.Indexes {
			if !report(inIndex(part, f.verifyIndex(ctx, part))) {
				return
			}
		}
		for _, span := range f.footer.parsed.Segments {
			if !report(f.verifyBlockSums(ctx, span)) {
				return
			}
		}
	}
}

// storedColumns returns the parts of a column that the layouts keep apart.
func (f *File) storedColumns(path expr.Path) (columns []*column) {
	for i, field := range path.DType.Fields() {
		sub := expr.Path{Steps: append(slices.Clip(path.Steps), i), Name: field.Name}
		sub.DType = field.DType.WithNullable(field.DType.Nullable() || path.DType.Nullable())
		if len(path.Steps) > 0 {
			sub.Name = path.Name + "." + field.Name
		}
		if slices.ContainsFunc(f.column(sub).parts, func(p part) bool { return len(p.rest) > 0 }) {
			return []*column{f.column(path)}
		}
		columns = append(columns, f.storedColumns(sub)...)
	}
	if columns == nil {
		return []*column{f.column(path)}
	}
	return columns
}

// verifyRows decodes a column. After a failure it goes on from the next chunk.
func (f *File) verifyRows(ctx context.Context, c *column, report func(error) bool) bool {
	total := f.root.Len()
	ends := append(boundaries(leavesOf([]*column{c}, 0, total).planned), total)
	p, err := newPlan(dtype.Struct(dtype.Field{Name: c.Name, DType: c.DType}), f.NumRows(), f.registry, []ScanOption{Fields(0), Finish(checkValues)})
	if err != nil {
		return report(err)
	}
	p.table, p.paths[0].Steps = f.dt, c.Steps
	var last string
	for row := 0; row < total; {
		err := f.scan(ctx, ctx, p, array.Range(row, total), func(b *Batch) error {
			row += b.Len()
			b.Release()
			return nil
		})
		if err == nil {
			break
		}
		// A damaged dictionary fails each chunk that uses it in the same words.
		if err.Error() != last && !report(err) || ctx.Err() != nil {
			return false
		}
		last, row = err.Error(), ends[sort.SearchInts(ends, row+1)]
	}
	return true
}

// checkValues decodes a, and checks what decoding takes on trust: that decimals keep to their precision.
func checkValues(x *array.Exec, a array.Array) (any, error) {
	a, err := array.DecodeAll(x, a)
	if err != nil {
		return nil, err
	}
	return nil, checkDecimals(x, a)
}

func checkDecimals(x *array.Exec, a array.Array) (err error) {
	switch a := a.(type) {
	case *array.Decimal:
		_, _, err = compute.MinMax(x, a)
	case array.Parent:
		for _, child := range a.Children() {
			if err == nil {
				err = checkDecimals(x, child.Array)
			}
		}
	}
	return err
}

// verifyAsides checks the bytes that scans of all the rows do without, such as zone maps.
func (f *File) verifyAsides(ctx context.Context, n *layout.Node, unread bool, report func(error) bool) bool {
	unread = unread || n.Role == layout.Index || n.Len() == 0
	for i := 0; unread && i < len(n.Stored.Segments); i++ {
		if err := f.verifyAside(ctx, n, i); err != nil && !report(fmt.Errorf("column %q: %s: %w", strings.Join(n.Path(), "."), n.Name, err)) {
			return false
		}
	}
	return !slices.ContainsFunc(n.Children, func(child *layout.Node) bool { return !f.verifyAsides(ctx, child, unread, report) })
}

// verifyAside reports damage, and encodings that no plugin reads. A statistic that is intact and
// yet makes no sense is neither: scans drop it.
func (f *File) verifyAside(ctx context.Context, n *layout.Node, i int) error {
	data, err := f.readSegment(ctx, n, i)
	if err != nil {
		return err
	}
	if tree, notAnArray := f.decodeTree(f.stored(n, i), data, nil); notAnArray == nil {
		tree.Walk(func(t *wire.Tree) {
			if err == nil {
				_, err = f.ArrayReader(t.ID)
			}
		})
	}
	return err
}

func (f *File) verifyIndex(ctx context.Context, part container.Index) error {
	c, err := f.indexedColumn(part.Column)
	if err != nil {
		return err
	}
	return safely.Do(func() error {
		opened, err := f.openIndex(ctx, c, part, new(usage))
		if err == nil {
			_, err = opened.Read(0, opened.Size)
		}
		return err
	})
}

// verifyBlockSums checks the block checksums of a segment, which only reads of its parts use.
// Damage to the segment itself has been reported with its column.
func (f *File) verifyBlockSums(ctx context.Context, span container.Span) error {
	if !f.HasChecksums() || !f.divisible(span) {
		return nil
	}
	room := pool.Get(span.Length + container.BlockSumsLen(span.Length))
	defer pool.Put(room)
	if span.Offset+int64(len(room)) > f.Size() {
		return format.Corruptf("the block checksums of bytes %d to %d are outside the file", span.Offset, span.End())
	}
	data, err := f.load(ctx, room, span.Offset, len(room), new(usage))
	if err != nil {
		return err
	}
	if sums, whole := container.AppendBlockSums(nil, data[:span.Length]); whole == span.Sum && !bytes.Equal(sums, data[span.Length:]) {
		return fmt.Errorf("%w in the block checksums after byte %d", format.ErrChecksum, span.End())
	}
	return nil
}
