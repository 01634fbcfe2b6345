package writer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/carried"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/internal/file/fields"
	"github.com/vortex/vortex/plugins/layout/chunked"
	"github.com/vortex/vortex/reader"
)

// Copy appends all the rows of a file by moving its stored segments, which it verifies and does not decode,
// so it needs no plugin for their encodings. It takes the writer's columns by name and leaves the others.
// Calls of Copy and [Writer.Write] may be mixed.
//
// The segments keep their IDs whatever the editions, and no option for compression or layouts applies to
// them. Their indexes come along, less those of [DropIndex]; those of [Index] that they lack are built.
// Metadata is not copied. See [Writer.CanCopy] for the files that it refuses.
func (w *Writer) Copy(file *reader.File) error {
	return w.run(func() error {
		c, err := w.planCopy(file)
		if err != nil {
			return err
		}
		if err := w.flushRows(); err != nil || file.NumRows() == 0 {
			return err
		}
		if err := cmp.Or(w.order.copy(w.x.Context(), file), w.endStack(false)); err != nil {
			return err
		}
		if err := c.run(); err != nil {
			return err
		}
		return w.pipeline.drain() // the caller may close the file
	})
}

// CanCopy returns nil if [Writer.Copy] takes the file, and otherwise the reason: a column is missing, has another
// dtype or is not stored apart, or an option needs its values. Scanning the file and writing the batches is the other way.
func (w *Writer) CanCopy(file *reader.File) error {
	_, err := w.planCopy(file)
	return err
}

// copier moves one file into the writer's.
type copier struct {
	w      *Writer
	file   *reader.File
	source container.Source
	// columns has the nodes of each of the writer's columns. It is nil if the file is copied from its root.
	columns [][]*layout.Node
	// kept are the parts of indexes that come along, and missing the indexes to build.
	kept    []container.Index
	missing []indexChoice
	// rewrapped has the ID of the new key of encrypted nodes.
	rewrapped map[*layout.Tree]string
	moves     []segmentMove
}

func (w *Writer) planCopy(file *reader.File) (*copier, error) {
	if w.plan.portable != nil {
		return nil, format.Unsupportedf("a copy with writer.EmbedDecoders, which has to check the values")
	}
	c := &copier{w: w, file: file, source: container.SourceOf(file), rewrapped: map[*layout.Tree]string{}}
	if err := c.findColumns(); err != nil {
		return nil, err
	}
	if err := c.checkOptions(); err != nil {
		return nil, err
	}
	return c, c.findIndexes()
}

func cannotCopy(reason string, args ...any) error {
	return format.Unsupportedf("copying segments, since "+reason, args...)
}

func (c *copier) findColumns() error {
	dt, root := c.file.DType(), c.file.Layout()
	whole := dt.Equal(c.w.dt) && root.DType.Equal(c.w.stored)
	if len(c.w.dt.Fields()) == 0 || c.w.dt.Nullable() || dt.Nullable() {
		if whole {
			return nil
		}
		return cannotCopy("the file has rows of %s, not %s", dt, c.w.dt)
	}
	for i, want := range c.w.dt.Fields() {
		from := i
		if !whole {
			var err error
			if from, err = dt.FieldIndex(want.Name); err != nil {
				return cannotCopy("the file has no single column %q", want.Name)
			}
		}
		if !dt.Fields()[from].DType.Equal(want.DType) || !root.DType.Fields()[from].DType.Equal(c.w.stored.Fields()[i].DType) {
			return cannotCopy("column %q is stored as %s, not %s", want.Name, root.DType.Fields()[from].DType, c.w.stored.Fields()[i].DType)
		}
		var nodes []*layout.Node
		for _, part := range fields.Follow(root, []int{from}) {
			if part.Depth > 0 && len(part.Node.Transforms()) == 0 {
				nodes = append(nodes, part.Node)
				continue
			}
			c.columns = nil
			if whole {
				return nil
			}
			return cannotCopy("column %q is not stored on its own", want.Name)
		}
		c.columns = append(c.columns, nodes)
	}
	return nil
}

// checkOptions refuses a copy that would pass by a stage which the caller put on a column.
func (c *copier) checkOptions() error {
	if c.w.order.sorter != nil {
		return cannotCopy("the rows have to be sorted")
	}
	for _, choices := range c.w.plan.columns {
		if len(choices.top) > 0 {
			return cannotCopy("column %q has to pass through the stage %s", choices.name, choices.top[0].Name)
		}
		if choices.keyID == "" {
			continue
		}
		if err := c.planRewrap(choices); err != nil {
			return err
		}
	}
	return nil
}

func (c *copier) findIndexes() error {
	covered := make([]int64, len(c.w.plan.indexChoices))
	for _, part := range c.source.Indexes {
		column, err := expr.ParseColumn(part.Column)
		if err == nil {
			_, err = column.Find(c.w.dt)
		}
		matches := func(choice indexChoice) bool { return choice.is(part.Column, part.ID) }
		if err != nil || slices.ContainsFunc(c.w.plan.droppedChoices, matches) {
			continue
		}
		c.kept = append(c.kept, part)
		if i := slices.IndexFunc(c.w.plan.indexChoices, matches); i >= 0 {
			covered[i] += int64(part.Rows)
		}
	}
	for i, choice := range c.w.plan.indexChoices {
		if covered[i] == c.file.NumRows() {
			continue
		}
		if c.isTransformed(choice.path) {
			return cannotCopy("a new index of column %s has to be encrypted or transformed with it", choice.path.Name)
		}
		c.missing = append(c.missing, choice)
		c.kept = slices.DeleteFunc(c.kept, func(part container.Index) bool { return choice.is(part.Column, part.ID) })
	}
	return nil
}

// isTransformed reports whether any segment of the column, as the writer numbers its fields, passes through a transform.
func (c *copier) isTransformed(path expr.Path) (transformed bool) {
	roots, steps := []*layout.Node{c.file.Layout()}, path.Steps
	if c.columns != nil {
		roots, steps = c.columns[steps[0]], steps[1:]
	}
	for _, root := range roots {
		for _, part := range fields.Follow(root, steps) {
			walkNodes(part.Node, func(n *layout.Node) { transformed = transformed || len(n.Transforms()) > 0 })
		}
	}
	return transformed
}

func (c *copier) run() error {
	for _, choice := range c.missing {
		if err := c.buildIndex(choice); err != nil {
			return err
		}
	}
	for _, part := range c.kept {
		var err error
		if part.Segment, err = c.move(part.Segment, new(column), kindAddition, false); err != nil {
			return err
		}
		part.Start += c.w.rowsBefore()
		c.w.appendix.Indexes = append(c.w.appendix.Indexes, part)
	}
	for _, a := range c.source.Attachments {
		if !carried.Describes(a.Name) || c.w.hasAttachment(a.Name) {
			continue
		}
		var err error
		if a.Segment, err = c.move(a.Segment, new(column), kindAside, false); err != nil {
			return err
		}
		c.w.appendix.Attachments = append(c.w.appendix.Attachments, a)
	}
	p, err := c.movePiece()
	c.w.pieces = append(c.w.pieces, p)
	return err
}

func (c *copier) buildIndex(choice indexChoice) error {
	ix := c.w.newIndexer(choice, new(column))
	name := choice.path.Name
	if len(choice.path.Steps) == 1 && choice.path.Steps[0] >= 0 {
		name = c.w.dt.Fields()[choice.path.Steps[0]].Name
	}
	for batch, err := range c.file.Scan(c.w.x.Context(), reader.Columns(name)) {
		if err == nil {
			err = ix.add(batch.Exec(), batch.Array.(*array.Struct).Fields()[0])
		}
		if err != nil {
			return ix.named(err)
		}
		batch.Release()
	}
	return ix.named(ix.endPart())
}

// segmentMove is a segment to copy, and the place for its handle.
type segmentMove struct {
	number uint32
	handle *uint32
	column *column
	kind   segmentKind
	// isArray says that its nodes name their IDs by the file's list, if it parses as nodes at all.
	isArray bool
}

func (c *copier) movePiece() (p piece, err error) {
	p.root = &layout.Written{ID: structID, Len: int(c.file.NumRows())}
	if c.columns == nil {
		if p.root, err = c.convertColumn(c.file.Layout(), ""); err != nil {
			return p, err
		}
	}
	for i, f := range columnFields(c.w.dt) {
		var parts []*layout.Written
		if c.columns != nil {
			parts = make([]*layout.Written, len(c.columns[i]))
			for j, n := range c.columns[i] {
				if parts[j], err = c.convertColumn(n, f.Name); err != nil {
					return p, err
				}
			}
			p.root.Children = append(p.root.Children, chunked.Join(parts))
		}
		p.columns, p.stats = append(p.columns, parts), append(p.stats, c.stats(f))
	}
	// In the file's own order, reading is sequential and neighbours stay neighbours.
	slices.SortStableFunc(c.moves, func(a, b segmentMove) int { return cmp.Compare(a.number, b.number) })
	for _, m := range c.moves {
		if *m.handle, err = c.move(m.number, m.column, m.kind, m.isArray); err != nil {
			return p, err
		}
	}
	return p, nil
}

func (c *copier) convertColumn(n *layout.Node, name string) (*layout.Written, error) {
	c.w.opened++
	written, err := c.convert(n.Stored, n, &column{path: []string{name}, order: c.w.opened}, kindRows)
	if err != nil {
		return nil, fmt.Errorf("column %q: %w", name, err)
	}
	return written, nil
}

func (c *copier) stats(f dtype.Field) compute.Stats {
	stats, err := c.file.Statistics(f.Name)
	if err != nil {
		return compute.UnknownStats(c.file.NumRows())
	}
	return stats
}

// convert returns a stored layout as a new one, and notes its segments. N is its node, if a plugin has opened it.
func (c *copier) convert(t *layout.Tree, n *layout.Node, of *column, kind segmentKind) (*layout.Written, error) {
	metadata, err := c.metadataOf(t)
	if err != nil {
		return nil, err
	}
	written := &layout.Written{ID: t.ID, Len: t.Len, Metadata: metadata, Segments: make([]uint32, len(t.Segments))}
	c.w.copiedLayouts[written] = true
	transformed := n != nil && len(n.Transforms()) > 0
	if t.ID == "vortex.flat" && !transformed {
		written.Metadata = nil // it may repeat the trailer, which changes
	}
	switch {
	case n != nil && n.Role == layout.Index:
		kind = kindZoneMap
	case n != nil && n.Role == layout.Side:
		kind = max(kind, kindAside)
	}
	for i, number := range t.Segments {
		c.moves = append(c.moves, segmentMove{number, &written.Segments[i], of, kind, !transformed})
	}
	opened := map[*layout.Tree]*layout.Node{}
	if n != nil {
		for _, child := range n.Children {
			opened[child.Stored] = child
		}
	}
	for _, child := range t.Children {
		converted, err := c.convert(child, opened[child], of, kind)
		if err != nil {
			return nil, err
		}
		written.Children = append(written.Children, converted)
	}
	return written, nil
}

// move reads a segment in the background, and writes it with the numbers that its IDs have in the new file.
func (c *copier) move(number uint32, of *column, kind segmentKind, isArray bool) (uint32, error) {
	j := &job{column: of, kind: kind, x: c.w.pipeline.root.Fork(), size: c.source.Segments[number].Length}
	j.produce = func() (err error) {
		if j.raw, err = c.source.Read(j.x, number); err != nil {
			return fmt.Errorf("copying: %w", err)
		}
		if isArray {
			// A layout may store other bytes than an array.
			if tree, err := wire.DecodeTree(j.raw, c.source.ArrayIDs, j.x.Limits()); err == nil {
				j.tree = tree
			}
		}
		return nil
	}
	return c.w.pipeline.submit(j)
}
