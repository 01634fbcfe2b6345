package reader

import (
	"context"
	"iter"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/layout"
)

// task is the rows of one batch, on their way through a worker.
type task struct {
	rows array.Rows
	// first is the leaves that the task is sure to need; outputs are those of the chosen columns.
	first, outputs []*layout.Node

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
		_ = advance() && advance()
	}
}

func (t *task) start() int {
	start, _ := t.rows.Bounds()
	return start
}

// run works on several tasks at once, and delivers their batches in order on the caller's goroutine.
// Cancel ends ctx, which the reads are under.
func (s *scan) run(ctx context.Context, cancel func(), rows array.Rows, deliver func(*Batch) error) error {
	tasks, workers := s.tasks(rows), s.concurrency
	if settings := s.src.file.settings; settings.Ahead > 0 {
		if s.filter != nil {
			// Which output is needed shows only batch by batch, so overlap those round trips.
			workers = max(workers, settings.Concurrency)
		}
		if s.filter != nil && s.limited {
			settings.Ahead /= 8
		}
		tasks = s.readAhead(tasks, settings.Ahead)
	}
	// The queue holds the tasks that are begun but not delivered, which bounds the memory.
	var queue []*task
	work := make(chan *task, 2*workers)
	var running sync.WaitGroup
	defer running.Wait()
	defer close(work)
	defer cancel()
	deliverOldest := func() error {
		t := queue[0]
		queue = queue[1:]
		if <-t.done; ctx.Err() != nil {
			return ctx.Err()
		}
		err := s.settle(t.rows, t.batch, t.err, func(rows array.Rows) (*Batch, error) { return s.process(t, rows) }, deliver)
		_, end := t.rows.Bounds()
		s.src.passed(end)
		return err
	}
	started := 0
	for t := range tasks {
		if len(queue) == cap(work) {
			if err := deliverOldest(); err != nil {
				return err
			}
		}
		if queue = append(queue, t); started < workers {
			started++
			running.Go(func() { s.serve(ctx, work) })
		}
		work <- t
	}
	for len(queue) > 0 {
		if err := deliverOldest(); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (s *scan) serve(ctx context.Context, work <-chan *task) {
	for t := range work {
		if t.err = ctx.Err(); t.err == nil {
			t.batch, t.err = s.process(t, t.rows)
		}
		close(t.done)
	}
}
