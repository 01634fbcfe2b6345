package reader

import (
	"context"
	"sync"

	"github.com/vortex/vortex/format/array"
)

// The tasks that are begun but not delivered bound a scan's memory. There are two for each
// worker, and up to extraTasks more while that many batches come to less than extraBytes.
const (
	extraTasks = 16
	extraBytes = 32 << 20
)

// crew works on several tasks at once, and delivers their batches in order on the caller's goroutine.
type crew struct {
	*scan
	workers int
	// joins makes the caller's goroutine one of the workers. Waking a goroutine can take as long
	// as a batch does, so it works in place of waiting, unless that could leave it stuck on the network.
	joins bool

	work    chan *task // those that no worker has taken
	queue   []*task    // all that are not delivered
	extra   int
	hired   int
	running sync.WaitGroup
}

// run delivers the batches of rows. Cancel ends ctx, which the reads are under.
func (s *scan) run(ctx context.Context, cancel func(), rows array.Rows, deliver func(*Batch) error) error {
	tasks, settings := s.tasks(rows), s.src.file.settings
	c := &crew{scan: s, workers: s.concurrency, joins: settings.Ahead == 0}
	if settings.Ahead > 0 {
		if s.filter != nil {
			// Which output is needed shows only batch by batch, so overlap those round trips.
			c.workers = max(c.workers, settings.Concurrency)
		}
		if s.filter != nil && s.limited {
			settings.Ahead /= 8
		}
		tasks = s.readAhead(tasks, settings.Ahead)
	} else if s.filter == nil || len(s.tested) == 1 && !s.limited {
		tasks = lookAhead(tasks)
	}
	c.work = make(chan *task, 2*c.workers+extraTasks)
	defer c.running.Wait()
	defer close(c.work)
	defer cancel()
	for t := range tasks {
		for len(c.queue) >= 2*c.workers+c.extra {
			if err := c.deliverOldest(ctx, deliver); err != nil {
				return err
			}
		}
		c.add(ctx, t)
	}
	for len(c.queue) > 0 {
		if err := c.deliverOldest(ctx, deliver); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (c *crew) add(ctx context.Context, t *task) {
	c.queue = append(c.queue, t)
	c.work <- t
	if c.hired == c.workers {
		return
	}
	if c.hired++; c.joins && c.hired == 1 {
		return
	}
	c.running.Go(func() {
		for t := range c.work {
			c.serve(ctx, t)
		}
	})
}

// serve does a task, and its share of those that wait behind it. Neighbours
// have segments in common, for which separate workers would wait on each other.
func (c *crew) serve(ctx context.Context, first *task) {
	run := append(make([]*task, 0, extraTasks), first)
	for range (len(c.work) - c.workers) / c.workers {
		select {
		case t, open := <-c.work:
			if open {
				run = append(run, t)
			}
		default:
		}
	}
	for _, t := range run {
		if t.err = ctx.Err(); t.err == nil {
			c.src.load(t.next)
			t.batch, t.err = c.process(t, t.rows)
		}
		close(t.done)
	}
}

func (c *crew) await(ctx context.Context, t *task) {
	for c.joins {
		select {
		case <-t.done:
			return
		default:
		}
		select {
		case <-t.done:
		case next := <-c.work:
			c.serve(ctx, next)
		}
	}
	<-t.done
}

func (c *crew) deliverOldest(ctx context.Context, deliver func(*Batch) error) error {
	t := c.queue[0]
	c.queue[0], c.queue = nil, c.queue[1:]
	if c.await(ctx, t); ctx.Err() != nil {
		return ctx.Err()
	}
	if c.joins && !c.limited {
		small := t.err == nil && (t.batch == nil || t.batch.x.Reserved() < extraBytes/extraTasks)
		if c.extra = min(2*c.extra+2, extraTasks); !small {
			c.extra = 0
		}
	}
	err := c.settle(t.rows, t.batch, t.err, func(rows array.Rows) (*Batch, error) { return c.process(t, rows) }, deliver)
	_, end := t.rows.Bounds()
	c.src.passed(end)
	return err
}
