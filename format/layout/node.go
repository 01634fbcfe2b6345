package layout

import (
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
)

// OpenFunc checks a stored node, opens its children, and returns its layout.
type OpenFunc func(n *Node) (Layout, error)

// Resolver finds the read plugin of a layout ID. A registry is one.
type Resolver interface {
	LayoutReader(id format.LayoutID) (OpenFunc, error)
}

// Tree is a layout and its descendants as they are stored.
type Tree struct {
	ID       format.LayoutID
	Len      int
	Metadata []byte
	Children []*Tree
	// Segments are numbers in the file's list.
	Segments []uint32
}

// Role says what a child is to its parent.
type Role uint8

const (
	// Rows is a child whose rows are some of the parent's: a chunk, a field, a dictionary's codes.
	Rows Role = iota
	// Side is a child that reading any of the parent's rows needs, such as a dictionary's values.
	Side
	// Index is a child that only helps to skip rows, such as a zone map.
	Index
	// Lookup is a child of which the parent's rows need only a part, which it finds as it reads,
	// such as the elements of lists. It is not read ahead.
	Lookup
)

// Node is a stored layout in its place in a file.
type Node struct {
	Stored *Tree
	DType  dtype.DType
	// Name and Role say what the node is to its parent.
	Name string
	Role Role
	// Start and End are the rows of the file that the node serves. Aligned says that
	// those are its own rows, as they are unless it is, or is under, a child of another role than Rows.
	Start, End int
	Aligned    bool
	// Same says that the node holds the very values that its parent has in those rows: see [Node.OpenSame].
	Same bool
	// Children are those that the plugin has opened.
	Children []*Node

	resolver Resolver
	layout   Layout
	err      error
	parent   *Node
	// spare is room for the children that are yet to be opened.
	spare []Node
	// above applies to the node's own segments, and beneath to those of its children.
	above, beneath *restoration
}

// Open opens the root of a file. A node that is unknown or damaged does not fail
// here: it fails the reads that touch it.
func Open(r Resolver, t *Tree, dt dtype.DType) *Node {
	return (&Node{Stored: t, DType: dt, End: t.Len, Aligned: true, resolver: r}).open()
}

func (n *Node) open() *Node {
	open, err := n.resolver.LayoutReader(n.Stored.ID)
	if err == nil {
		if n.layout, err = open(n); err != nil {
			err = fmt.Errorf("layout %s: %w", n.Stored.ID, format.Stored(err))
		}
	}
	n.err = err
	return n
}

// Layout returns what the node's plugin made of it, or why it could not.
func (n *Node) Layout() (Layout, error) { return n.layout, n.err }

// Len returns the number of rows.
func (n *Node) Len() int { return n.Stored.Len }

// Expect returns an error unless the node has exactly so many children and segments.
func (n *Node) Expect(children, segments int) error {
	if len(n.Stored.Children) != children || len(n.Stored.Segments) != segments {
		return format.Corruptf("%d children and %d segments where %d and %d are expected",
			len(n.Stored.Children), len(n.Stored.Segments), children, segments)
	}
	return nil
}

// OpenSame is [Node.OpenRows] for a child that holds the parent's values unchanged. If such children cover
// all its rows, in order, the layout is transparent: projection, pruning and statistics pass through it,
// and a scan may read beneath it without calling it.
func (n *Node) OpenSame(i int, name string, start, end int) (*Node, error) {
	child, err := n.OpenRows(i, name, n.DType, start, end)
	if err == nil {
		child.Same = true
	}
	return child, err
}

// OpenRows opens child i, which has a row for each of the parent's from start up to end. Its values may be any.
func (n *Node) OpenRows(i int, name string, dt dtype.DType, start, end int) (*Node, error) {
	if i >= len(n.Stored.Children) || start < 0 || end > n.Len() || end < start || n.Stored.Children[i].Len != end-start {
		return nil, format.Corruptf("child %d does not hold rows %d to %d of %d", i, start, end, n.Len())
	}
	child := n.adopt(i, name, Rows, dt)
	if child.Aligned = n.Aligned; n.Aligned {
		child.Start, child.End = n.Start+start, n.Start+end
	}
	return child.open(), nil
}

// OpenAside opens child i, which has rows of its own, as a [Side], an [Index] or a [Lookup].
func (n *Node) OpenAside(i int, name string, role Role, dt dtype.DType) (*Node, error) {
	if i >= len(n.Stored.Children) {
		return nil, format.Corruptf("child %d is missing", i)
	}
	return n.adopt(i, name, role, dt).open(), nil
}

func (n *Node) adopt(i int, name string, role Role, dt dtype.DType) *Node {
	if n.Children == nil {
		n.Children = make([]*Node, 0, len(n.Stored.Children))
	}
	if len(n.spare) == 0 {
		n.spare = make([]Node, len(n.Stored.Children))
	}
	child := &n.spare[0]
	n.spare = n.spare[1:]
	child.Stored, child.DType, child.Name, child.Role = n.Stored.Children[i], dt, name, role
	child.Start, child.End = n.Start, n.End
	child.resolver, child.parent, child.above, child.beneath = n.resolver, n, n.beneath, n.beneath
	n.Children = append(n.Children, child)
	return child
}

// Read calls the node's [Layout], and checks its arguments and its result.
func (n *Node) Read(x *array.Exec, src Source, rows array.Rows) (array.Array, error) {
	if n.err != nil {
		return nil, n.err
	}
	if start, end := rows.Bounds(); start < 0 || end > n.Len() {
		return nil, format.Invalidf("rows %d to %d are outside a layout of %d", start, end, n.Len())
	}
	a, err := n.layout.Read(x, src, rows)
	if err == nil && (a == nil || a.Len() != rows.Len() || !a.DType().Equal(n.DType)) {
		err = fmt.Errorf("%w: layout %s did not read %d values of %s", format.ErrPlugin, n.Stored.ID, rows.Len(), n.DType)
	}
	return a, err
}

// ReadAll is [Node.Read] of every row.
func (n *Node) ReadAll(x *array.Exec, src Source) (array.Array, error) {
	return n.Read(x, src, array.Range(0, n.Len()))
}

// Transparent returns the children that hold the node's values, in order, or nil unless they hold all of them.
func (n *Node) Transparent() (same []*Node) {
	if n.err != nil || !n.Aligned {
		return nil
	}
	next := n.Start
	for _, child := range n.Children {
		if !child.Same {
			continue
		}
		if child.Start != next {
			return nil
		}
		same, next = append(same, child), child.End
	}
	if next != n.End {
		return nil
	}
	return same
}

// Path returns the names of the fields that lead from the file's rows to the node's column.
// It is known once the whole file is open, and so not yet in an [OpenFunc].
func (n *Node) Path() []string {
	if n.parent == nil {
		return nil
	}
	path := n.parent.Path()
	if fielded, ok := n.parent.layout.(Fielded); ok {
		for i, f := range n.parent.DType.Fields() {
			if fielded.Field(i) == n {
				return append(path, f.Name)
			}
		}
	}
	return path
}
