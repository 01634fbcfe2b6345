package layout

import (
	"context"

	"github.com/vortex/vortex/format"
)

// Transform changes the bytes that are stored beneath a layout, as encryption does. It works on
// blocks of about 4 KiB, so a read can still fetch a part of a segment. Checksums cover the stored bytes.
//
// A stage gives one to [Stack.NextThrough], and its layout gives the inverse to [Node.Restore].
type Transform struct {
	// Overhead is how many bytes longer a stored block is than the plain one. It is at most 1,024.
	Overhead int
	// Apply fills dst, which has the right length, from src. Many goroutines call it at once.
	Apply func(ctx context.Context, dst, src []byte, at Block) error
}

// Block says which block a [Transform] is given.
type Block struct {
	// Segment is the handle that [Env.Store] returned. No two segments of one write have the same.
	Segment uint32
	// Index describes the index that the segment is a part of, and is empty for any other.
	Index string
	// Number counts the blocks of the segment from 0, and Last marks its final one.
	Number int
	Last   bool
}

// restoration is what a node passes down to those beneath it.
type restoration struct {
	chain   []*Transform
	handles map[*Tree][]uint32
}

// Restore makes every segment beneath the node pass through t when it is read. Handles are what
// [Written.Handles] returned for the node, which its metadata has to keep. Call it before opening a child.
func (n *Node) Restore(t Transform, handles []uint32) error {
	if t.Overhead < 0 || t.Apply == nil {
		return format.Invalidf("a transform needs a function, and an overhead that is not negative")
	}
	r := &restoration{handles: map[*Tree][]uint32{}}
	if n.above != nil {
		r.chain = append(r.chain, n.above.chain...)
	}
	r.chain = append(r.chain, &t)
	used := 0
	var assign func(parent *Tree)
	assign = func(parent *Tree) {
		for _, child := range parent.Children {
			r.handles[child] = handles[min(used, len(handles)):]
			used += len(child.Segments)
			assign(child)
		}
	}
	if assign(n.Stored); used != len(handles) {
		return format.Corruptf("%d handles for %d segments", len(handles), used)
	}
	n.beneath = r
	return nil
}

// Transforms returns those that the node's segments pass through when they are read, in that order.
func (n *Node) Transforms() []*Transform {
	if n.above == nil {
		return nil
	}
	return n.above.chain
}

// Handle returns the [Block.Segment] of segment i of a node that has transforms.
func (n *Node) Handle(i int) uint32 {
	if n.above == nil {
		return 0
	}
	return n.above.handles[n.Stored][i]
}

// Handles returns those of all the segments beneath the node, for [Node.Restore].
func (w *Written) Handles() (handles []uint32) {
	for _, child := range w.Children {
		handles = append(append(handles, child.Segments...), child.Handles()...)
	}
	return handles
}
