package reader

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sort"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/layout"
)

// Verify reads all of the file, and yields an error for each part that is damaged: it checks
// every segment and metadata entry against its checksum, and decodes every value. It goes
// on after a failure. The footer was checked when the file was opened.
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
		for _, c := range f.storedColumns(expr.Path{DType: f.dt}) {
			if !f.verifyRows(ctx, c, report) || !f.verifyIndexes(ctx, c, c.node, false, report) {
				return
			}
		}
	}
}

// storedColumns returns the parts of a column that the layout keeps apart.
func (f *File) storedColumns(path expr.Path) (columns []*column) {
	c := f.column(path)
	l, err := c.node.Layout()
	if _, fielded := l.(layout.Fielded); err != nil || !fielded || len(c.nodeType.Fields()) == 0 {
		return []*column{c}
	}
	for i, field := range c.nodeType.Fields() {
		sub := expr.Path{Steps: append(path.Steps[:len(path.Steps):len(path.Steps)], i), Name: field.Name}
		if sub.DType = field.DType.WithNullable(field.DType.Nullable() || path.DType.Nullable()); len(path.Steps) > 0 {
			sub.Name = path.Name + "." + field.Name
		}
		columns = append(columns, f.storedColumns(sub)...)
	}
	return columns
}

// verifyRows decodes a column. After a failure it goes on from the next chunk.
func (f *File) verifyRows(ctx context.Context, c *column, report func(error) bool) bool {
	total := f.root.Len()
	ends := append(boundaries(leaves([]*column{c}, 0, total)), total)
	p, err := newPlan(dtype.Struct(dtype.Field{Name: c.Name, DType: c.DType}), f.NumRows(), []ScanOption{Fields(0), Finish(checkValues)})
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

// verifyIndexes checks the bytes that scans of all the rows do without, such as zone maps.
// A statistic that is intact and yet unusable is no damage: scans drop it.
func (f *File) verifyIndexes(ctx context.Context, c *column, n *layout.Node, unread bool, report func(error) bool) bool {
	unread = unread || n.Role == layout.Index || n.Len() == 0
	for i := 0; unread && i < len(n.Stored.Segments); i++ {
		if _, err := f.readSegment(ctx, n, i); err != nil && !report(fmt.Errorf("column %q: %s: %w", c.Name, n.Name, err)) {
			return false
		}
	}
	return !slices.ContainsFunc(n.Children, func(child *layout.Node) bool { return !f.verifyIndexes(ctx, c, child, unread, report) })
}
