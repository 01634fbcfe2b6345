// Package fields finds the layouts that hold a field, through any transparent ones above them.
package fields

import (
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/layout"
)

// Part is the node that holds some rows of a field, or of the innermost struct around it that is stored whole.
type Part struct {
	Node *layout.Node
	// Depth is how many steps lead to the node.
	Depth int
	// Nullable says that a struct on the way is, and Masks are the validities of those that have nulls.
	Nullable bool
	Masks    []*layout.Node
}

// Follow takes steps, which are numbers of fields up to the first negative one, from root for as
// long as the layouts keep fields apart. The parts cover its rows in order.
func Follow(root *layout.Node, steps []int) []Part {
	return Part{Node: root}.follow(steps, nil)
}

func (p Part) follow(steps []int, found []Part) []Part {
	if p.Depth == len(steps) || steps[p.Depth] < 0 {
		return append(found, p)
	}
	l, err := p.Node.Layout()
	if fielded, ok := l.(layout.Fielded); ok && err == nil {
		field := Part{fielded.Field(steps[p.Depth]), p.Depth + 1, p.Nullable || p.Node.DType.Nullable(), p.Masks}
		if valid := fielded.Valid(); valid != nil {
			field.Masks = append(slices.Clip(p.Masks), valid)
		}
		return field.follow(steps, found)
	}
	beneath := found
	for _, child := range p.Node.Transparent() {
		beneath = Part{child, p.Depth, p.Nullable, p.Masks}.follow(steps, beneath)
	}
	if slices.ContainsFunc(beneath[len(found):], func(part Part) bool { return part.Depth > p.Depth }) {
		return beneath
	}
	return append(found, p)
}

// Covering visits n and each node beneath it that holds the same values in some of the rows from start up to end.
// A node comes before its children, and those in order.
func Covering(n *layout.Node, start, end int, visit func(*layout.Node) error) error {
	if n.End <= start || n.Start >= end {
		return nil
	}
	if err := visit(n); err != nil {
		return err
	}
	for _, child := range n.Transparent() {
		if err := Covering(child, start, end, visit); err != nil {
			return err
		}
	}
	return nil
}

// Topmost returns the highest nodes of an ID that hold the values of n, and whether they hold all of them.
// It looks through chunks only, since any other layout may keep something of the values beside them.
func Topmost(n *layout.Node, id format.LayoutID) (found []*layout.Node, all bool) {
	if n.Stored.ID == id {
		return []*layout.Node{n}, true
	}
	chunks := n.Transparent()
	all = n.Stored.ID == "vortex.chunked" && chunks != nil
	for _, chunk := range chunks {
		beneath, whole := Topmost(chunk, id)
		found, all = append(found, beneath...), all && whole
	}
	return found, all
}
