package reader

import (
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/layout"
)

// task is the rows of one batch, on their way through a worker.
type task struct {
	rows array.Rows
	// first is the leaves that the task is sure to need; outputs are those of the chosen columns.
	first, outputs []*layout.Node
	// next is leaves to fetch for the task after this one, whose worker would otherwise wait for them.
	next []*layout.Node

	done  chan struct{}
	batch *Batch
	err   error
}

// tasks cuts rows into batches, less those that are pruned.
func (s *scan) tasks(rows array.Rows) iter.Seq[*task] {
	start, end := rows.Bounds()
	outputs, tested := sweep{ahead: leaves(s.outputs, start, end)}, sweep{ahead: leaves(s.tested, start, end)}
	pieces := cut(rows, boundaries(slices.Concat(outputs.ahead, tested.ahead)), min(s.batchRows, 4096), s.batchRows)
	if s.wholeChunks {
		pieces = cut(rows, commonBoundaries(outputs.ahead), 1, math.MaxInt)
	}
	return func(yield func(*task) bool) {
		for rows := range pieces {
			if s.pruner != nil {
				rows = s.pruner.prune(rows)
			}
			if rows.Len() == 0 {
				continue
			}
			start, end := rows.Bounds()
			t := &task{rows: rows, outputs: outputs.over(start, end), done: make(chan struct{})}
			if t.first = t.outputs; s.filter != nil {
				t.first = tested.over(start, end)
			}
			if !yield(t) {
				return
			}
		}
	}
}

// lookAhead gives each task but the first the leaves that the next one is sure to need.
func lookAhead(tasks iter.Seq[*task]) iter.Seq[*task] {
	return func(yield func(*task) bool) {
		var held *task
		first := true
		for t := range tasks {
			if held != nil {
				if !first {
					held.next = holding(t.first, t.rows)
				}
				if first = false; !yield(held) {
					return
				}
			}
			held = t
		}
		if held != nil {
			yield(held)
		}
	}
}

// readAhead passes tasks on in windows, and starts the reads of each window while the one
// before it is worked on. Planning a whole window at once is what lets reads be merged.
func (s *scan) readAhead(tasks iter.Seq[*task], budget int) iter.Seq[*task] {
	const maxTasks = 4096
	return func(yield func(*task) bool) {
		var ready, window []*task
		var nodes []*layout.Node
		size, planned := 0, map[*layout.Node]bool{}
		advance := func() bool {
			s.src.want(nodes)
			for _, t := range ready {
				if !yield(t) {
					return false
				}
			}
			ready, window, nodes, size = window, nil, nil, 0
			maps.DeleteFunc(planned, func(n *layout.Node, _ bool) bool { return len(ready) > 0 && n.End <= ready[0].start() })
			return true
		}
		for t := range tasks {
			for _, n := range holding(t.first, t.rows) {
				if !planned[n] {
					planned[n], nodes, size = true, append(nodes, n), size+s.src.file.SegmentBytes(n)
				}
			}
			if window = append(window, t); (size >= budget/2 || len(window) >= maxTasks) && !advance() {
				return
			}
		}
		if advance() {
			advance()
		}
	}
}

func (t *task) start() int {
	start, _ := t.rows.Bounds()
	return start
}
