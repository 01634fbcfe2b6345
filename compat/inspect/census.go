package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/support/quirk"
	"github.com/vortex/vortex/reader"
)

// usage is what a part of a file takes.
type usage struct {
	bytes int64
	// under has the bytes in and under the nodes of each wire ID.
	under map[format.WireID]int64
}

func (u *usage) addID(id format.WireID, bytes int64) {
	if u.under == nil {
		u.under = map[format.WireID]int64{}
	}
	u.under[id] += bytes
}

func (u *usage) addIDs(o *outline) {
	u.addID(o.id, o.size)
	for _, child := range o.children {
		u.addIDs(child)
	}
}

func (u *usage) add(other usage) {
	u.bytes += other.bytes
	for id, bytes := range other.under {
		u.addID(id, bytes)
	}
}

// wireIDs returns the IDs, those that hold most bytes first.
func (u *usage) wireIDs() []format.WireID {
	return append([]format.WireID{}, slices.SortedFunc(maps.Keys(u.under), func(a, b format.WireID) int {
		return cmp.Or(cmp.Compare(u.under[b], u.under[a]), cmp.Compare(a, b))
	})...)
}

// census shares a file's segments out among its columns.
type census struct {
	file *reader.File
	usage
	layoutIDs set[format.LayoutID]
	columns   []usage
	// release is the latest that the form of a node needs.
	release string
}

// These stand in for a column's position.
const (
	wholeTable = -1
	noColumn   = -2
)

// leaf is a layout with segments, and the column that they count for.
type leaf struct {
	node   *layout.Node
	column int
	// index says that it holds no values, as a zone map does.
	index bool
}

func takeCensus(ctx context.Context, file *reader.File) (*census, error) {
	c := &census{file: file, columns: make([]usage, len(columnsOf(file.DType())))}
	column := wholeTable
	if file.DType().Kind() != dtype.KindStruct {
		column = 0
	}
	leaves := c.visit(file.Layout(), column, false, nil)
	nodes := make([]*layout.Node, len(leaves))
	for i, l := range leaves {
		nodes[i] = l.node
	}
	read := readTrailers(ctx, file, nodes)
	for _, l := range leaves {
		err := c.count(l, read[l.node])
		if err != nil && l.column >= 0 {
			err = fmt.Errorf("column %q: %w", columnsOf(file.DType())[l.column].Name, err)
		}
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

// visit notes the layouts from n down, and appends their leaves.
func (c *census) visit(n *layout.Node, column int, index bool, leaves []leaf) []leaf {
	c.layoutIDs.add(n.Stored.ID)
	c.release = quirk.Later(c.release, releaseForLayout(n))
	index = index || n.Role == layout.Index
	if len(n.Stored.Segments) > 0 {
		leaves = append(leaves, leaf{n, column, index})
	}
	fields := fieldNodes(n)
	for _, child := range childrenOf(n) {
		childColumn := column
		if i, isField := fields[child]; column == wholeTable && isField {
			childColumn = i
		} else if column == wholeTable && !child.DType.SameValues(n.DType) {
			childColumn = noColumn
		}
		leaves = c.visit(child, childColumn, index, leaves)
	}
	return leaves
}

func (c *census) count(l leaf, t *trailers) error {
	if l.column >= 0 {
		c.columns[l.column].bytes += int64(c.file.SegmentBytes(l.node))
	}
	c.release = quirk.Later(c.release, t.release)
	for _, o := range t.outlines {
		if o == nil {
			continue
		}
		c.addIDs(o)
		switch {
		case l.index:
		case l.column >= 0:
			c.columns[l.column].addIDs(o)
		case l.column == wholeTable:
			// The sizes of nodes are estimates, which must not add up to more than there is.
			c.shareOut(o, min(1, float64(c.file.SegmentBytes(l.node))/float64(o.size)/float64(len(t.outlines))))
		}
	}
	if errors.Is(t.err, format.ErrKey) {
		return nil
	}
	return t.err
}

// shareOut serves a table that has all its columns in one segment.
func (c *census) shareOut(o *outline, scale float64) {
	switch extra := len(o.children) - len(c.columns); {
	case o.id == "vortex.struct" && extra >= 0: // the validity comes first
		for i, field := range o.children[extra:] {
			c.columns[i].bytes += int64(scale * float64(field.size))
			c.columns[i].addIDs(field)
		}
	case o.id == "vortex.chunked" && len(o.children) > 0: // and here the offsets
		for _, chunk := range o.children[1:] {
			c.shareOut(chunk, scale)
		}
	}
}

// childrenOf returns the children of a node, which have no dtype if its plugin is missing.
func childrenOf(n *layout.Node) []*layout.Node {
	if len(n.Children) == len(n.Stored.Children) {
		return n.Children
	}
	children := make([]*layout.Node, len(n.Stored.Children))
	for i, stored := range n.Stored.Children {
		children[i] = &layout.Node{Stored: stored, Name: fmt.Sprint(i)}
	}
	return children
}

// fieldNodes returns the position of each field that a node stores apart.
func fieldNodes(n *layout.Node) map[*layout.Node]int {
	l, err := n.Layout()
	fielded, ok := l.(layout.Fielded)
	if err != nil || !ok {
		return nil
	}
	positions := map[*layout.Node]int{}
	for i := range n.DType.Fields() {
		positions[fielded.Field(i)] = i
	}
	return positions
}
