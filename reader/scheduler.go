package reader

// The scheduler turns a scan's tasks into batches, several at once, and delivers them in order.
//
// The caller's goroutine adds each task to two queues: pending, from which it delivers, and
// unclaimed, from which workers take tasks in any order. Once pending is full it waits for the oldest
// task and delivers that, so a slow caller stops the work. Workers are started as tasks arrive,
// and so a small scan starts none.
//
// The batches that are not yet delivered share one budget of memory. If the oldest does not fit, all the
// others are dropped and made again one at a time, until batches are small enough to overlap again.

import (
	"context"
	"errors"
	"sync"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/support/stack"
)

// Two tasks are pending for each worker, and up to extraTasks more while that many batches come to less than extraBytes.
const (
	extraTasks = 16
	extraBytes = 32 << 20
)

// errDropped marks a task whose batch gave way to an older one.
var errDropped = errors.New("dropped for lack of memory")

type scheduler struct {
	*scan
	workers int
	// callerWorks makes the caller's goroutine one of the workers. Waking a goroutine can take as long
	// as a batch does, so it works in place of waiting, unless that could leave it stuck on the network.
	callerWorks bool

	unclaimed chan *task
	pending   []*task
	extra     int
	budget    *array.Budget
	// oneAtATime says that batches are too large to overlap.
	oneAtATime bool
	started    int
	running    sync.WaitGroup
}

// run delivers the batches of rows. Cancel ends ctx, which the reads are under.
func (s *scan) run(ctx context.Context, cancel func(), rows array.Rows, deliver func(*Batch) error) error {
	tasks, settings := s.tasks(rows), s.src.file.settings
	c := &scheduler{scan: s, workers: s.concurrency, callerWorks: settings.Ahead == 0, budget: array.NewBudget(s.x.Limits().MaxBatchBytes)}
	if settings.Ahead > 0 {
		if s.filter != nil || s.narrows() {
			// What is needed shows only batch by batch, so overlap those round trips.
			c.workers = max(c.workers, settings.Concurrency)
		}
		if s.filter != nil && s.limited {
			settings.Ahead /= 8
		}
		tasks = s.readAhead(tasks, settings.Ahead)
	} else if s.filter == nil || len(s.tested) == 1 && !s.limited {
		tasks = s.lookAhead(tasks)
	}
	c.unclaimed = make(chan *task, 2*c.workers+extraTasks)
	defer c.running.Wait()
	defer close(c.unclaimed)
	defer cancel()
	for t := range tasks {
		for c.isFull() {
			if err := c.deliverOldest(ctx, deliver); err != nil {
				return err
			}
		}
		c.add(ctx, t)
	}
	for len(c.pending) > 0 {
		if err := c.deliverOldest(ctx, deliver); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (c *scheduler) isFull() bool {
	return len(c.pending) >= 2*c.workers+c.extra || c.oneAtATime && len(c.pending) > 0
}

func (c *scheduler) add(ctx context.Context, t *task) {
	c.pending = append(c.pending, t)
	c.unclaimed <- t
	if c.started == c.workers {
		return
	}
	c.started++
	if c.callerWorks && c.started == 1 {
		return
	}
	c.running.Go(func() {
		stack.Grow()
		for t := range c.unclaimed {
			c.serve(ctx, t)
		}
	})
}

// serve does a task, and its share of those that wait behind it. Neighbours
// have segments in common, for which separate workers would wait on each other.
func (c *scheduler) serve(ctx context.Context, first *task) {
	run := append(make([]*task, 0, extraTasks), first)
	for range (len(c.unclaimed) - c.workers) / c.workers {
		select {
		case t, open := <-c.unclaimed:
			if open {
				run = append(run, t)
			}
		default:
		}
	}
	for _, t := range run {
		if t.err == nil {
			t.err = ctx.Err()
		}
		if t.err == nil {
			c.src.load(t.next)
			t.batch, t.err = c.process(t, t.rows, c.budget)
		}
		close(t.done)
	}
}

func (c *scheduler) await(ctx context.Context, t *task) {
	for c.callerWorks {
		select {
		case <-t.done:
			return
		default:
		}
		select {
		case <-t.done:
		case next := <-c.unclaimed:
			c.serve(ctx, next)
		}
	}
	<-t.done
}

func (c *scheduler) deliverOldest(ctx context.Context, deliver func(*Batch) error) error {
	t := c.pending[0]
	c.pending[0], c.pending = nil, c.pending[1:]
	c.await(ctx, t)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	alone := func(rows array.Rows) (*Batch, error) { return c.process(t, rows, nil) }
	overflowed := t.lacksMemory()
	if overflowed {
		c.dropPending(ctx)
	}
	if overflowed && !c.oneAtATime || errors.Is(t.err, errDropped) {
		t.batch, t.err = alone(t.rows)
	}
	c.adapt(t)
	c.learn(t)
	if t.batch != nil {
		t.batch.x.Share(nil)
	}
	err := c.settle(t.rows, t.batch, t.err, alone, deliver)
	_, end := t.rows.Bounds()
	c.src.passed(end)
	return err
}

// dropPending frees the memory of the batches that wait to be delivered.
func (c *scheduler) dropPending(ctx context.Context) {
	// Memory freed sooner would let the running tasks finish batches that are then dropped too.
	for _, t := range c.pending {
		c.await(ctx, t)
	}
	for _, t := range c.pending {
		switch {
		case t.batch != nil && !c.accumulates:
			t.batch.Release()
			t.batch, t.err = nil, errDropped
		case t.lacksMemory():
			t.err = errDropped
		}
	}
}

func (t *task) lacksMemory() bool {
	return errors.Is(t.err, format.ErrLimit) && !errors.Is(t.err, errTooManyPass) && t.rows.Len() > 0
}

// adapt sets how many tasks may be pending, from the size of one that is done.
func (c *scheduler) adapt(t *task) {
	size := 0
	if t.batch != nil {
		size = t.batch.x.Reserved()
	}
	c.oneAtATime = t.lacksMemory() || size > c.x.Limits().MaxBatchBytes/(2*c.workers)
	switch {
	case !c.callerWorks || c.limited:
	case t.err == nil && size < extraBytes/extraTasks:
		c.extra = min(2*c.extra+2, extraTasks)
	default:
		c.extra = 0
	}
}
