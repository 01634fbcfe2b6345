// Package chunked is the layout of rows cut into consecutive chunks.
//
//	vortex.chunked
//	children  the chunks, each with the parent's dtype
package chunked

import (
	"sort"
	"strconv"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/registry"
)

const id format.LayoutID = "vortex.chunked"

// Plugin returns the reader, and the stage "chunked", which gathers rows into chunks
// and gives each to a new writer of the stage below.
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:          "layout/chunked",
		LayoutReaders: []registry.LayoutReader{{ID: id, Open: open}},
		LayoutWriters: []registry.LayoutWriter{{Name: "chunked", IDs: []format.LayoutID{id}, New: newWriter, Borrows: true}},
	}
}

type chunked struct {
	node *layout.Node
	ends []int
}

func open(n *layout.Node) (layout.Layout, error) {
	l, start := &chunked{n, make([]int, len(n.Stored.Children))}, 0
	for i, child := range n.Stored.Children {
		if _, err := n.OpenSame(i, strconv.Itoa(i), start, start+child.Len); err != nil {
			return nil, err
		}
		start += child.Len
		l.ends[i] = start
	}
	if start != n.Len() {
		return nil, format.Corruptf("the chunks hold %d rows of %d", start, n.Len())
	}
	return l, nil
}

func (l *chunked) Read(x *array.Exec, src layout.Source, rows array.Rows) (array.Array, error) {
	var parts []array.Array
	first, last := rows.Bounds()
	for i := sort.SearchInts(l.ends, first+1); i < len(l.ends); i++ {
		chunk := l.node.Children[i]
		start := l.ends[i] - chunk.Len()
		if start >= last {
			break
		}
		if within := rows.Clip(start, l.ends[i]); within.Len() > 0 {
			part, err := chunk.Read(x, src, within.Shift(-start))
			if err != nil {
				return nil, err
			}
			parts = append(parts, part)
		}
	}
	return builder.Chunks(l.node.DType, parts...)
}

// Join returns the node of chunks, one after another. A single chunk needs none of its own.
func Join(chunks []*layout.Written) *layout.Written {
	if len(chunks) == 1 {
		return chunks[0]
	}
	joined := &layout.Written{ID: id, Children: chunks}
	for _, chunk := range chunks {
		joined.Len += chunk.Len
	}
	return joined
}
