package reader

import (
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/support/safely"
)

// task is the rows of one batch, on their way through a worker.
type task struct {
	rows array.Rows
	// number counts the tasks before it in its stretch.
	number int
	*stretch
	// first is the leaves that the task is sure to need; outputs are those of the chosen columns.
	first, outputs []*layout.Node
	// next is leaves to fetch for the task after this one, whose worker would otherwise wait for them.
	next []*layout.Node

	done  chan struct{}
	batch *Batch
	err   error
}

// stretch is what the tasks of some consecutive rows share.
type stretch struct {
	// candidates are the rows of all those tasks: the ones that pruning has left.
	candidates         array.Rows
	lookedUp, narrowed map[*layout.Node]bool
}

// stretchRows is how many rows are pruned at a time. It bounds the bitmaps, and the work done for rows past a limit.
const stretchRows = 1 << 24

// sparseSpan is the most rows that a task reaches over for a few, if no chunk ends among them.
// Each task pays to visit each column, so rows far apart cost the least when a chunk serves all of its own at once.
const sparseSpan = 1 << 17

// density is what the tasks so far say of the rows that pass a filter.
type density uint8

const (
	untried density = iota
	sparse
	dense
)

// errTooManyPass has a task that expected sparse rows done again in parts.
var errTooManyPass = format.Limitf("more rows pass than a batch holds")

// learn notes how many of a task's rows have passed. Once they were dense, the tasks stay short.
func (s *scan) learn(t *task) {
	const few = 16
	switch {
	case s.filter == nil || s.limited || s.askedRows != 0 || s.passing == dense:
	case s.src.file.settings.Ahead > 0: // its tasks are cut long before they run
	case t.err == nil && (t.batch == nil || t.batch.rows.IsSparse() || t.batch.rows.Len() <= few):
		s.passing = sparse
	default:
		s.passing = dense
	}
}

// tasks cuts rows into batches, less those that are pruned. If pruning fails, the last task has the error and no rows.
func (s *scan) tasks(rows array.Rows) iter.Seq[*task] {
	most := stretchRows
	if s.pruner == nil || s.wholeChunks {
		most = math.MaxInt
	}
	return func(yield func(*task) bool) {
		for candidates := range cut(rows, nil, 1, most) {
			if s.pruner != nil {
				err := safely.Do(func() (err error) {
					candidates, err = s.pruner.prune(candidates)
					return err
				})
				if err != nil {
					yield(&task{stretch: new(stretch), err: err, done: make(chan struct{})})
					return
				}
			}
			if candidates.Len() > 0 && !s.yieldTasks(candidates, yield) {
				return
			}
		}
	}
}

func (s *scan) yieldTasks(candidates array.Rows, yield func(*task) bool) bool {
	start, end := candidates.Bounds()
	all := leavesOf(s.columns, start, end)
	outputs, tested := sweep{ahead: all.planned}, sweep{}
	if s.filter != nil {
		outputs.ahead, tested.ahead = leavesOf(s.outputs, start, end).planned, leavesOf(s.tested, start, end).planned
	}
	shared := &stretch{candidates, all.lookedUp, all.narrowed}
	isFew := candidates.IsSparse() && candidates.Len() <= s.batchRows
	pieces := cutBy(candidates, boundaries(all.planned), min(s.batchRows, 4096), func() int {
		if isFew || s.passing == sparse {
			return max(s.batchRows, sparseSpan)
		}
		return s.batchRows
	})
	if s.wholeChunks {
		pieces = cut(candidates, commonBoundaries(outputs.ahead), 1, math.MaxInt)
	}
	number := 0
	for rows := range pieces {
		start, end := rows.Bounds()
		t := &task{rows: rows, number: number, stretch: shared, outputs: outputs.over(start, end), done: make(chan struct{})}
		number++
		t.first = t.outputs
		if s.filter != nil {
			t.first = tested.over(start, end)
		}
		if !yield(t) {
			return false
		}
	}
	return true
}

// access returns the way to read some of a task's rows.
func (s *scan) access(t *task, rows array.Rows) *access {
	if s.wholeChunks {
		return &access{fetcher: s.src, rows: rows}
	}
	return &access{fetcher: s.src, task: t, rows: rows, narrowed: t.narrowed}
}

// certain returns the leaves that a task is sure to read whole.
func (s *scan) certain(t *task) []*layout.Node { return s.access(t, t.rows).wholeOf(t.first) }

// sharedWithLater returns the leaves that a task is sure to read whole, and that later tasks would wait for.
// Its own are best read just before it uses them, while they stay in cache.
func (s *scan) sharedWithLater(t *task) []*layout.Node {
	_, end := t.rows.Bounds()
	return slices.DeleteFunc(slices.Clone(s.certain(t)), func(n *layout.Node) bool { return n.End <= end })
}

// lookAhead gives each task but the first some leaves that the next one is sure to need.
func (s *scan) lookAhead(tasks iter.Seq[*task]) iter.Seq[*task] {
	return func(yield func(*task) bool) {
		var held *task
		first := true
		for t := range tasks {
			if held != nil {
				if !first {
					held.next = s.sharedWithLater(t)
				}
				first = false
				if !yield(held) {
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
			if slices.ContainsFunc(ready, func(t *task) bool { return !yield(t) }) {
				return false
			}
			ready, window, nodes, size = window, nil, nil, 0
			maps.DeleteFunc(planned, func(n *layout.Node, _ bool) bool { return len(ready) > 0 && n.End <= ready[0].start() })
			return true
		}
		for t := range tasks {
			for _, n := range s.certain(t) {
				if !planned[n] {
					planned[n], nodes, size = true, append(nodes, n), size+s.src.file.SegmentBytes(n)
				}
			}
			window = append(window, t)
			if full := size >= budget/2 || len(window) >= maxTasks; full && !advance() {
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
