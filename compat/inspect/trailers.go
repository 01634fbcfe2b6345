package inspect

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/support/quirk"
	"github.com/vortex/vortex/reader"
)

const flatID format.LayoutID = "vortex.flat"

// outline is what the trailer of a segment says of a node and those under it.
type outline struct {
	id       format.WireID
	size     int64
	children []*outline
}

func outlineOf(t *wire.Tree) *outline {
	o := &outline{id: t.ID, size: int64(t.Size())}
	for _, child := range t.Children {
		o.children = append(o.children, outlineOf(child))
	}
	return o
}

// shape is equal for nodes that are encoded alike.
func (o *outline) shape() string {
	shape := string(o.id)
	for _, child := range o.children {
		shape += "(" + child.shape() + ")"
	}
	return shape
}

// trailers is what a layout's own segments hold.
type trailers struct {
	// outlines has one for each segment, which is nil if it is no array.
	outlines []*outline
	// release is the latest that the form of a node needs.
	release string
	err     error
}

// readTrailers reads the ends of the segments of some layouts, several at once since each may cost a round trip.
func readTrailers(ctx context.Context, file *reader.File, nodes []*layout.Node) map[*layout.Node]*trailers {
	const atOnce = 32
	var reads errgroup.Group
	reads.SetLimit(atOnce)
	all := make(map[*layout.Node]*trailers, len(nodes))
	for _, n := range nodes {
		t := new(trailers)
		all[n] = t
		reads.Go(func() error {
			for i := 0; i < len(n.Stored.Segments) && t.err == nil; i++ {
				t.err = t.read(array.NewExec(ctx, format.Limits{}), file, n, i)
			}
			return nil
		})
	}
	_ = reads.Wait()
	return all
}

func (t *trailers) read(x *array.Exec, file *reader.File, n *layout.Node, i int) error {
	defer x.Release()
	if err := x.Context().Err(); err != nil {
		return err
	}
	tree, fetch, err := file.ReadTrailer(x, n, i)
	if err == nil {
		t.outlines, t.release = append(t.outlines, outlineOf(tree)), quirk.Later(t.release, releaseForArray(x, file, n, tree, fetch))
		return nil
	}
	t.outlines = append(t.outlines, nil)
	// A layout other than flat may keep anything in a segment, and so may one beneath a layout that no plugin reads.
	opened, _ := n.Layout()
	if n.Stored.ID == flatID && opened != nil || errors.Is(err, format.ErrIO) || errors.Is(err, format.ErrChecksum) {
		return err
	}
	return nil
}
