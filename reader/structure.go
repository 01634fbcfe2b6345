package reader

import (
	"context"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/support/safely"
)

// Layout returns the root of the file's layouts, for tools that show its structure. Do not modify the tree.
func (f *File) Layout() *layout.Node { return f.root }

// ArrayIDs returns the wire IDs that the file lists. Rust Vortex also lists some that it never uses.
func (f *File) ArrayIDs() []format.WireID { return f.footer.parsed.ArrayIDs }

// SegmentBytes returns the size of a node's own segments.
func (f *File) SegmentBytes(n *layout.Node) (size int) {
	for _, number := range n.Stored.Segments {
		size += f.footer.parsed.Segments[number].Length
	}
	return size
}

// ReadTree returns segment i of a node as it is stored. [wire.Read] turns that into an array.
func (f *File) ReadTree(ctx context.Context, n *layout.Node, i int) (*wire.Tree, error) {
	data, err := f.readSegment(ctx, n, i)
	if err != nil {
		return nil, err
	}
	return wire.DecodeTree(data, f.ArrayIDs(), f.limits)
}

func (f *File) readSegment(ctx context.Context, n *layout.Node, i int) ([]byte, error) {
	x := f.newExec(ctx)
	src := newFetcher(f, x, x)
	defer src.close()
	return src.Bytes(x, n, i)
}

// ReadNode returns all the rows of a node, still encoded.
func (f *File) ReadNode(ctx context.Context, n *layout.Node) (a array.Array, err error) {
	x := f.newExec(ctx)
	src := newFetcher(f, x, x)
	defer src.close()
	err = safely.Do(func() error {
		a, err = n.ReadAll(x, src)
		return err
	})
	return a, err
}

// Statistics returns what the footer says of a column, which is named as for [Columns].
// The bounds of an extension type may be values of its storage.
func (f *File) Statistics(column string) (compute.Stats, error) {
	path, err := findColumn(f.dt, column)
	if err != nil {
		return compute.UnknownStats(f.NumRows()), err
	}
	if stats := f.fileStats(f.column(path)); stats != nil {
		return *stats, nil
	}
	return compute.UnknownStats(f.NumRows()), nil
}
