package inspect

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/support/display"
	"github.com/vortex/vortex/reader"
)

// TreeOptions choose how much [WriteTree] shows.
type TreeOptions struct {
	// Column limits the tree to one column, or to a field within one, as in "s.field".
	Column string
	// All shows every column, chunk and zone map in full.
	All bool
}

const (
	// Beyond wideColumns, each column gets one line.
	wideColumns = 32
	// shownShapes is the most ways of encoding a column's chunks that are shown, unless it is asked for by name.
	shownShapes = 2
)

// WriteTree draws a file's layouts, and the arrays in them as the reader holds them.
//
// Of chunks that are encoded alike it shows the first, and reads only the ends of the others.
// A part that cannot be read is shown
// as it is stored, with the reason. If that is damage, the error is also returned at the end.
func WriteTree(ctx context.Context, w io.Writer, file *reader.File, o TreeOptions) error {
	path, err := findPath(file.DType(), o.Column)
	if err != nil {
		return err
	}
	t := treeBuilder{file: file, options: o}
	t.trailers = readTrailers(ctx, file, leavesOn(file.Layout(), path, nil))
	root := t.layout(file.Layout(), path, true)
	root.fill(ctx)
	if err := ctx.Err(); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	root.write(out, "", "")
	if err := out.Flush(); err != nil {
		return fmt.Errorf("%w: %w", format.ErrIO, err)
	}
	return t.damage
}

// findPath returns the positions of the fields that lead to a column.
func findPath(dt dtype.DType, column string) ([]int, error) {
	if column == "" {
		return nil, nil
	}
	i, err := dt.FieldIndex(column)
	if err == nil {
		return []int{i}, nil
	}
	outer, inner, _ := strings.Cut(column, ".")
	if i, outerErr := dt.FieldIndex(outer); outerErr == nil && inner != "" {
		rest, err := findPath(dt.Fields()[i].DType, inner)
		return append([]int{i}, rest...), err
	}
	return nil, err
}

// item is a line of the drawing, and those under it.
type item struct {
	name, kind string
	details    []string
	children   []*item

	usage
	// shape is equal for items that are encoded alike.
	shape string
	// read, if set, returns the item that stands for this one once its segment has been read.
	read func(context.Context) *item
}

// fill reads the segments of the items that are left to be shown.
func (it *item) fill(ctx context.Context) {
	for i, child := range it.children {
		if child.read != nil {
			it.children[i] = child.read(ctx)
		} else {
			child.fill(ctx)
		}
	}
}

// leavesOn appends the layouts with segments, from n down, that may hold the column at path.
func leavesOn(n *layout.Node, path []int, leaves []*layout.Node) []*layout.Node {
	if len(n.Stored.Segments) > 0 {
		leaves = append(leaves, n)
	}
	fields := fieldNodes(n)
	for _, child := range childrenOf(n) {
		switch i, isField := fields[child]; {
		case !isField:
			leaves = leavesOn(child, path, leaves)
		case len(path) == 0 || path[0] == i:
			leaves = leavesOn(child, path[min(1, len(path)):], leaves)
		}
	}
	return leaves
}

func (it *item) adopt(child *item) {
	it.children = append(it.children, child)
	it.add(child.usage)
}

// fold replaces the lines under an item with a list of their wire IDs.
func (it *item) fold() *item {
	it.details, it.children = append(it.details, joinFirst(it.wireIDs())), nil
	return it
}

func (it *item) write(w io.Writer, lead, indent string) {
	line := strings.Join(append([]string{it.kind}, it.details...), "  ")
	if it.name != "" {
		line = it.name + ": " + line
	}
	fmt.Fprintln(w, lead+display.Escape(strings.TrimSpace(line)))
	for i, child := range it.children {
		if i < len(it.children)-1 {
			child.write(w, indent+"├─ ", indent+"│  ")
		} else {
			child.write(w, indent+"└─ ", indent+"   ")
		}
	}
}

type treeBuilder struct {
	file    *reader.File
	options TreeOptions
	// trailers has those of every layout that may be shown.
	trailers map[*layout.Node]*trailers
	damage   error
}

// layout returns the item of a node. Path leads from it to the chosen column, and top says that it holds whole rows.
func (t *treeBuilder) layout(n *layout.Node, path []int, top bool) *item {
	it := &item{name: n.Name, kind: string(n.Stored.ID), shape: string(n.Stored.ID)}
	var problem []string
	if _, err := n.Layout(); err != nil {
		problem = t.problem(err)
	}
	if read := t.trailers[n]; read != nil {
		if read.err != nil {
			problem = t.problem(read.err)
		}
		for i, o := range read.outlines {
			if o != nil {
				it.adopt(t.segment(n, i, o, path))
			}
		}
	}
	it.bytes = int64(t.file.SegmentBytes(n))
	fields := fieldNodes(n)
	for _, child := range childrenOf(n) {
		switch i, isField := fields[child]; {
		case child.Role == layout.Index && !t.options.All:
			index := t.layout(child, nil, false)
			it.children, it.bytes = append(it.children, &item{name: index.name, kind: index.kind, details: index.details[1:]}), it.bytes+index.bytes
		case !isField:
			it.adopt(t.layout(child, path, top))
		case len(path) == 0 && top && len(fields) > wideColumns && !t.options.All:
			it.adopt(t.layout(child, nil, false).fold())
		case len(path) == 0 || path[0] == i:
			it.adopt(t.layout(child, path[min(1, len(path)):], false))
		}
	}
	it.details = append([]string{typeText(n.DType), count(n.Len(), "row"), sizeText(it.bytes)}, problem...)
	it.shape += fmt.Sprint(problem)
	if isChunked(n) && !t.options.All {
		t.foldChunks(it)
	}
	for _, child := range it.children {
		it.shape += "(" + child.shape + ")"
	}
	return it
}

func isChunked(n *layout.Node) bool {
	return len(n.Children) > 1 && !slices.ContainsFunc(n.Children, func(child *layout.Node) bool {
		return child.Role != layout.Rows || !child.DType.Equal(n.DType)
	})
}

// foldChunks keeps the first chunk of each shape, and counts the others.
func (t *treeBuilder) foldChunks(it *item) {
	var shown []*item
	var rest item
	alike := map[string]int{}
	for _, chunk := range it.children {
		_, known := alike[chunk.shape]
		switch {
		case known:
			alike[chunk.shape]++
		case len(shown) < shownShapes || t.options.Column != "":
			shown, alike[chunk.shape] = append(shown, chunk), 0
		default:
			rest.adopt(chunk)
		}
	}
	for _, chunk := range shown {
		if n := alike[chunk.shape]; n > 0 {
			chunk.details = append(chunk.details, "(and "+count(n, "more chunk")+" like it)")
		}
	}
	it.children = shown
	if len(rest.children) > 0 {
		rest.kind, rest.details = count(len(rest.children), "other chunk"), []string{sizeText(rest.bytes)}
		it.children = append(it.children, rest.fold())
	}
}

// typeText leaves out the fields of a struct, which have lines of their own.
func typeText(dt dtype.DType) string {
	const longest = 60
	text := dt.String()
	if len(text) <= longest || dt.Kind() != dtype.KindStruct {
		return text
	}
	text = "struct<" + count(len(dt.Fields()), "field") + ">"
	if dt.Nullable() {
		text += "?"
	}
	return text
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}
