package reader

import (
	"context"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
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
	return f.decodeTree(f.stored(n, i), data, nil)
}

// ReadTrailer is [File.ReadTree] that fetches only the end of the segment. The buffers have their
// lengths, and get their bytes from fetch, as in [wire.ReadPartly]. Their memory belongs to x.
func (f *File) ReadTrailer(x *array.Exec, n *layout.Node, i int) (_ *wire.Tree, fetch wire.FetchFunc, err error) {
	if i < 0 || i >= len(n.Stored.Segments) {
		return nil, nil, format.Invalidf("layout %s has no segment %d", n.Stored.ID, i)
	}
	seg := &segment{stored: f.stored(n, i), memory: x}
	if err := newFetcher(f, x, x).openInBlocks(seg); err != nil {
		return nil, nil, inRows(n, err)
	}
	tree, err := f.decodeTree(seg.stored, seg.data, seg.fetch)
	return tree, seg.fetch, inRows(n, err)
}

func (f *File) readSegment(ctx context.Context, n *layout.Node, i int) ([]byte, error) {
	x := f.newExec(ctx)
	src := newFetcher(f, x, x)
	defer src.close()
	return src.whole().Bytes(x, n, i)
}

// ReadNode returns all the rows of a node, still encoded.
func (f *File) ReadNode(ctx context.Context, n *layout.Node) (a array.Array, err error) {
	x := f.newExec(ctx)
	src := newFetcher(f, x, x)
	defer src.close()
	err = safely.Do(func() error {
		a, err = n.ReadAll(x, src.whole())
		return err
	})
	return a, err
}
