package writer

import (
	"math"
	"sync"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/file/fields"
	"github.com/vortex/vortex/plugins/layout/chunked"
)

const structID = "vortex.struct"

// piece is consecutive rows of the file: those that passed through one stack of stages, or were copied from one file.
type piece struct {
	root *layout.Written
	// columns has the nodes that hold each column, if they are stored apart, and stats has its statistics.
	columns [][]*layout.Written
	stats   []compute.Stats
}

// stack is the stages that make a piece, with the indexes of its rows.
type stack struct {
	root     layout.Writer
	indexers []*indexer
	used     bool
}

func (s *stack) Write(x *array.Exec, a array.Array) error {
	s.used = true
	for _, ix := range s.indexers {
		if err := ix.addRows(x, a, 0); err != nil {
			return err
		}
	}
	return s.root.Write(x, a)
}

// writeField is for a stack whose root is a [layout.FieldWriter].
func (s *stack) writeField(x *array.Exec, i int, a array.Array) error {
	s.used = true
	for _, ix := range s.indexers {
		if ix.path.Steps[0] != i {
			continue
		}
		if err := ix.addRows(x, a, 1); err != nil {
			return err
		}
	}
	return s.root.(layout.FieldWriter).WriteField(x, i, a)
}

// rowsBefore returns the rows in the pieces that are finished.
func (w *Writer) rowsBefore() (rows int) {
	for _, p := range w.pieces {
		rows += p.root.Len
	}
	return rows
}

// openStack starts the stages for the next rows, unless they are open.
func (w *Writer) openStack() error {
	if w.stack != nil {
		return nil
	}
	w.columns = map[string]*column{}
	root, err := w.openColumn(stage{column: &column{fieldStack: w.plan.stack}}, nil, w.stored)
	if err != nil {
		return err
	}
	s := &stack{root: root}
	for _, choice := range w.plan.indexChoices {
		c, err := w.columnOf(choice.path)
		if err != nil {
			return err
		}
		s.indexers = append(s.indexers, w.newIndexer(choice, c))
	}
	w.stack, w.zoner = s, w.newZoner(w.stored, s.Write)
	return nil
}

// endStack makes a piece of the rows that have been written, if any, or else of none if asked.
func (w *Writer) endStack(evenIfEmpty bool) error {
	if w.stack == nil {
		return nil
	}
	if err := w.zoner.flush(); err != nil {
		return err
	}
	s := w.stack
	w.stack = nil
	if !s.used && !evenIfEmpty {
		return nil
	}
	for _, ix := range s.indexers {
		if err := ix.endPart(); err != nil {
			return ix.named(err)
		}
	}
	root, err := s.root.Finish(w.x.Fork())
	if err == nil {
		w.pieces = append(w.pieces, w.describe(root))
	}
	return err
}

// columnFields returns the fields of a struct, or one for any other dtype.
func columnFields(dt dtype.DType) []dtype.Field {
	if dt.Kind() == dtype.KindStruct {
		return dt.Fields()
	}
	return []dtype.Field{{DType: dt}}
}

// describe finds the columns in what the stages have made, and their statistics.
func (w *Writer) describe(root *layout.Written) piece {
	// Which layouts are transparent is known to their readers.
	made, nodes := map[*layout.Tree]*layout.Written{}, map[*layout.Written]*layout.Node{}
	open := sync.OnceValue(func() *layout.Node {
		n := layout.Open(w.plan.registry, treeOf(root, made), w.stored)
		walkNodes(n, func(n *layout.Node) { nodes[made[n.Stored]] = n })
		return n
	})
	var statsOf func(parts []*layout.Written) compute.Stats
	statsOf = func(parts []*layout.Written) compute.Stats {
		each := make([]compute.Stats, len(parts))
		for i, part := range parts {
			if part.Stats != nil {
				each[i] = *part.Stats
				continue
			}
			open()
			var same []*layout.Written
			if n := nodes[part]; n != nil {
				for _, child := range n.Transparent() {
					same = append(same, made[child.Stored])
				}
			}
			if each[i] = compute.UnknownStats(int64(part.Len)); same != nil {
				each[i] = statsOf(same)
			}
		}
		return joinStats(each)
	}
	p := piece{root: root}
	for i := range columnFields(w.stored) {
		var parts []*layout.Written
		switch {
		case w.stored.Kind() != dtype.KindStruct:
			parts = []*layout.Written{root}
		case i < len(root.Fields):
			parts = root.Fields[i : i+1]
		default:
			parts = storedApart(fields.Follow(open(), []int{i}), made)
		}
		stats := compute.UnknownStats(int64(root.Len))
		// A field's own statistics count the values that stand under null rows.
		if parts != nil && (parts[0] == root || !w.stored.Nullable()) {
			stats = statsOf(parts)
		}
		p.columns, p.stats = append(p.columns, parts), append(p.stats, stats)
	}
	return p
}

// storedApart returns the nodes of a column, or nil if some of its rows share theirs with other columns.
func storedApart(parts []fields.Part, made map[*layout.Tree]*layout.Written) (nodes []*layout.Written) {
	for _, part := range parts {
		if part.Depth == 0 {
			return nil
		}
		nodes = append(nodes, made[part.Node.Stored])
	}
	return nodes
}

func treeOf(written *layout.Written, made map[*layout.Tree]*layout.Written) *layout.Tree {
	t := &layout.Tree{ID: written.ID, Len: written.Len, Metadata: written.Metadata, Segments: written.Segments}
	made[t] = written
	for _, child := range written.Children {
		t.Children = append(t.Children, treeOf(child, made))
	}
	return t
}

func walkNodes(n *layout.Node, visit func(*layout.Node)) {
	visit(n)
	for _, child := range n.Children {
		walkNodes(child, visit)
	}
}

// joinStats returns the statistics of all the rows, given those of their parts, of which any may be unknown.
func joinStats(parts []compute.Stats) compute.Stats {
	if len(parts) == 1 {
		return parts[0]
	}
	var all compute.Stats
	hasMin, hasMax, minExact, maxExact := true, true, true, true
	usable := func(bound scalar.Scalar) bool {
		return !bound.IsNull() && !(bound.DType().IsFloat() && math.IsNaN(bound.Float()))
	}
	for _, s := range parts {
		if onlyNulls := s.Nulls == s.Rows || s.Rows == 0; !onlyNulls {
			hasMin, minExact = hasMin && usable(s.Min), minExact && s.MinExact
			hasMax, maxExact = hasMax && usable(s.Max), maxExact && s.MaxExact
		}
		all = all.Merge(s)
	}
	all.MinExact, all.MaxExact = hasMin && minExact, hasMax && maxExact
	if !hasMin {
		all.Min = scalar.Scalar{}
	}
	if !hasMax {
		all.Max = scalar.Scalar{}
	}
	return all
}

// joined returns the pieces as one. It keeps the columns apart at the top if each piece does.
func (w *Writer) joined() piece {
	if len(w.pieces) == 1 {
		return w.pieces[0]
	}
	var all piece
	var roots []*layout.Written
	byColumn := !w.stored.Nullable() && len(w.stored.Fields()) > 0
	for _, p := range w.pieces {
		roots, byColumn = append(roots, p.root), byColumn && p.root.ID == structID
	}
	all.root = chunked.Join(roots)
	table := &layout.Written{ID: structID, Len: all.root.Len}
	for i := range columnFields(w.stored) {
		var parts []*layout.Written
		var stats []compute.Stats
		for _, p := range w.pieces {
			parts, stats = append(parts, p.columns[i]...), append(stats, p.stats[i])
		}
		all.columns, all.stats = append(all.columns, parts), append(all.stats, joinStats(stats))
		table.Children = append(table.Children, chunked.Join(parts))
	}
	if byColumn {
		all.root = table
	}
	return all
}
