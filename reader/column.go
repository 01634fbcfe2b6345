package reader

import (
	"cmp"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/file/retype"
)

// column is a path that has been followed as far as the layout keeps fields apart.
type column struct {
	expr.Path
	node *layout.Node
	// nodeType is the dtype that the caller sees at node, and rest the steps that remain from there.
	nodeType dtype.DType
	rest     []int
	// nullable says that a struct on the way is; masks are those that have nulls.
	nullable bool
	masks    []*layout.Node
	// merged, if set, is the dtype that a [Union] wants of the values. With no node, the file lacks them.
	merged *dtype.DType
}

func (f *File) column(path expr.Path) *column {
	c := &column{Path: path, node: f.root, nodeType: f.dt, rest: path.Steps}
	for len(c.rest) > 0 && c.rest[0] != expr.IntoStorage {
		l, err := c.node.Layout()
		fielded, ok := l.(layout.Fielded)
		if err != nil || !ok {
			break
		}
		if valid := fielded.Valid(); valid != nil {
			c.masks = append(c.masks, valid)
		}
		c.nullable = c.nullable || c.nodeType.Nullable()
		c.node, c.nodeType, c.rest = fielded.Field(c.rest[0]), c.nodeType.Fields()[c.rest[0]].DType, c.rest[1:]
	}
	return c
}

// read returns the chosen rows of the column, still encoded.
func (c *column) read(x *array.Exec, src *fetcher, rows array.Rows) (array.Array, error) {
	if c.node == nil {
		return conform(x, array.NewNull(rows.Len()), *c.merged)
	}
	a, err := c.readStored(x, src, rows)
	if err != nil || c.merged == nil {
		return a, err
	}
	return conform(x, a, *c.merged)
}

func (c *column) readStored(x *array.Exec, src *fetcher, rows array.Rows) (array.Array, error) {
	a, err := c.node.Read(x, src, rows)
	if err != nil {
		return nil, err
	}
	if a, err = retype.To(x, src.file.registry, a, c.nodeType); err != nil {
		return nil, format.Stored(err)
	}
	if a, err = expr.Descend(x, a, c.rest); err != nil {
		return nil, err
	}
	for _, mask := range c.masks {
		valid, err := mask.Read(x, src, rows)
		if err != nil {
			return nil, err
		}
		if a, err = array.NewMasked(a, valid); err != nil {
			return nil, err
		}
	}
	if c.nullable && !a.DType().Nullable() {
		return array.NewMasked(a, nil)
	}
	return a, nil
}

// hasOwnStats reports whether statistics of the node are those of the column's values.
func (c *column) hasOwnStats() bool {
	return !slices.ContainsFunc(c.rest, func(step int) bool { return step != expr.IntoStorage }) && retype.SameStorage(c.node.DType, c.nodeType)
}

// leaves returns the nodes whose segments hold the columns' rows from start up to end, in the order of those rows.
func leaves(columns []*column, start, end int) (found []*layout.Node) {
	seen := map[*layout.Node]bool{}
	var walk func(n *layout.Node)
	walk = func(n *layout.Node) {
		if n.Role == layout.Index || n.End <= start || n.Start >= end {
			return
		}
		if len(n.Stored.Segments) > 0 {
			found = append(found, n)
		}
		for _, child := range n.Children {
			walk(child)
		}
	}
	for _, c := range columns {
		for _, n := range append(slices.Clip(c.masks), c.node) {
			if n != nil && !seen[n] {
				seen[n] = true
				walk(n)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b *layout.Node) int { return cmp.Compare(a.Start, b.Start) })
	return found
}

// sweep follows a scan through a list of leaves.
type sweep struct{ ahead, current []*layout.Node }

// over returns the leaves that serve rows from start up to end. Calls come in the order of the rows.
func (s *sweep) over(start, end int) []*layout.Node {
	arriving := 0
	for arriving < len(s.ahead) && s.ahead[arriving].Start < end {
		arriving++
	}
	over := func(n *layout.Node) bool { return n.End <= start }
	if arriving > 0 || slices.ContainsFunc(s.current, over) {
		// A new slice, as earlier splits still use the old one.
		s.current = slices.DeleteFunc(slices.Concat(s.current, s.ahead[:arriving]), over)
		s.ahead = s.ahead[arriving:]
	}
	return s.current
}

// holding returns those of leaves that hold some of rows.
func holding(leaves []*layout.Node, rows array.Rows) []*layout.Node {
	idle := func(n *layout.Node) bool { return rows.Clip(n.Start, n.End).Len() == 0 }
	if !slices.ContainsFunc(leaves, idle) {
		return leaves
	}
	return slices.DeleteFunc(slices.Clone(leaves), idle)
}
