package reader

import (
	"cmp"
	"slices"
	"sort"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/file/fields"
	"github.com/vortex/vortex/internal/file/retype"
)

// column is a path that has been followed as far as the layouts keep fields apart.
type column struct {
	expr.Path
	// parts cover the file's rows in order. There is usually one.
	parts []part
	// merged, if set, gives the values the form that a [Union] wants. With no parts, the file lacks them.
	merged *merging
}

// part is the node that holds some rows of a column.
type part struct {
	fields.Part
	// nodeType is the dtype that the caller sees at the node, and rest the steps that remain from there.
	nodeType dtype.DType
	rest     []int
}

func (f *File) column(path expr.Path) *column {
	c := &column{Path: path}
	for _, found := range fields.Follow(f.root, path.Steps) {
		dt := f.dt
		for _, step := range path.Steps[:found.Depth] {
			dt = dt.Fields()[step].DType
		}
		c.parts = append(c.parts, part{found, dt, path.Steps[found.Depth:]})
	}
	return c
}

// over returns the parts that hold some of the rows from start up to end, or the last if none does.
func (c *column) over(start, end int) []part {
	first := sort.Search(len(c.parts)-1, func(i int) bool { return c.parts[i].Node.End > start })
	last := sort.Search(len(c.parts)-1, func(i int) bool { return c.parts[i].Node.End >= end })
	return c.parts[first : max(first, last)+1]
}

// read returns the chosen rows of the column, still encoded.
func (c *column) read(x *array.Exec, src *access, rows array.Rows) (array.Array, error) {
	if len(c.parts) == 0 {
		return c.merged.missing(x, rows.Len())
	}
	a, err := c.readStored(x, src, rows)
	if err != nil || c.merged == nil {
		return a, err
	}
	return c.merged.convert(x, a)
}

func (c *column) readStored(x *array.Exec, src *access, rows array.Rows) (array.Array, error) {
	parts := c.over(rows.Bounds())
	if len(parts) == 1 {
		return parts[0].read(x, src, rows)
	}
	chunks := make([]array.Array, len(parts))
	for i, p := range parts {
		var err error
		if chunks[i], err = p.read(x, src, rows.Clip(p.Node.Start, p.Node.End)); err != nil {
			return nil, err
		}
	}
	return builder.Chunks(chunks[0].DType(), chunks...)
}

// own returns rows of the file as rows of an aligned node.
func own(n *layout.Node, rows array.Rows) array.Rows {
	if rows.Len() == 0 {
		return array.Rows{}
	}
	return rows.Shift(-n.Start)
}

func (p *part) read(x *array.Exec, src *access, rows array.Rows) (array.Array, error) {
	a, err := p.Node.Read(x, src, own(p.Node, rows))
	if err != nil {
		return nil, err
	}
	if a, err = retype.To(x, src.file.registry, a, p.nodeType); err != nil {
		return nil, format.Stored(err)
	}
	if a, err = expr.Descend(x, a, p.rest); err != nil {
		return nil, err
	}
	for _, mask := range p.Masks {
		valid, err := mask.Read(x, src, own(mask, rows))
		if err != nil {
			return nil, err
		}
		if a, err = array.NewMasked(a, valid); err != nil {
			return nil, err
		}
	}
	if p.Nullable && !a.DType().Nullable() {
		return array.NewMasked(a, nil)
	}
	return a, nil
}

// isWhole reports whether the column is all of the node's values, and not a field or the like within them.
func (p *part) isWhole() bool {
	return !slices.ContainsFunc(p.rest, func(step int) bool { return step != expr.IntoStorage })
}

// leaves are the nodes whose segments hold some rows of some columns.
type leaves struct {
	// planned are in the order of their rows, and can be read ahead.
	planned []*layout.Node
	// lookedUp are those of which only reading shows whether it needs them.
	lookedUp map[*layout.Node]bool
	// narrowed has the leaves, of either kind, of which no column needs every child.
	narrowed map[*layout.Node]bool
}

// leavesOf returns the leaves of the columns' rows from start up to end.
func leavesOf(columns []*column, start, end int) leaves {
	found := leaves{lookedUp: map[*layout.Node]bool{}, narrowed: map[*layout.Node]bool{}}
	var walk func(n *layout.Node, narrowed, lookedUp bool)
	walk = func(n *layout.Node, narrowed, lookedUp bool) {
		if n.Role == layout.Index || n.End <= start || n.Start >= end {
			return
		}
		lookedUp = lookedUp || n.Role == layout.Lookup
		switch {
		case len(n.Stored.Segments) == 0:
		case lookedUp:
			found.lookedUp[n] = true
		default:
			found.planned = append(found.planned, n)
		}
		if narrowed {
			found.narrowed[n] = true
		}
		for _, child := range n.Children {
			walk(child, narrowed, lookedUp)
		}
	}
	var roots []*layout.Node
	needsAll := map[*layout.Node]bool{}
	need := func(n *layout.Node, all bool) {
		earlier, seen := needsAll[n]
		if needsAll[n] = earlier || all; !seen {
			roots = append(roots, n)
		}
	}
	for _, c := range columns {
		for _, p := range c.parts {
			for _, mask := range p.Masks {
				need(mask, true)
			}
			need(p.Node, p.isWhole())
		}
	}
	for _, n := range roots {
		walk(n, !needsAll[n], false)
	}
	slices.SortStableFunc(found.planned, func(a, b *layout.Node) int { return cmp.Compare(a.Start, b.Start) })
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
