package writer

import (
	"fmt"
	"maps"
	"sync"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/compressor"
	"github.com/vortex/vortex/internal/support/safely"
)

// pipeline compresses chunks in the background and hands them to the sink in the
// order in which they came, so that the bytes do not depend on timing.
type pipeline struct {
	root       *array.Exec
	compressor *compressor.Compressor
	sink       *sink
	budget     int

	queue   []*job // submitted and not yet collected
	held    int    // the bytes of their input
	next    uint32
	work    chan *job
	workers sync.WaitGroup
	idle    int // how many more workers may be started
}

// job is one segment on its way.
type job struct {
	handle uint32
	column *column
	aside  bool
	x      *array.Exec
	input  array.Array
	size   int
	// learns is what the job waits for and starts from, and teaches what it leaves for later ones.
	learns, teaches *lesson

	done chan struct{}
	tree *wire.Tree
	raw  []byte
	err  error
}

// lesson is the schemes' memory after one chunk, such as trained tables.
type lesson struct {
	ready  chan struct{}
	memory compressor.Memory
}

// lessonEvery is how often a column's memory is passed on. The chunks between run in parallel.
const lessonEvery = 8

// maxQueue bounds the jobs in flight when they are small.
const maxQueue = 1024

func newPipeline(x *array.Exec, p *plan, s *sink) *pipeline {
	return &pipeline{root: x, compressor: p.compressor, sink: s, budget: p.bufferBytes / 4, work: make(chan *job, maxQueue+1), idle: p.concurrency}
}

func (p *pipeline) submit(x *array.Exec, a array.Array, c *column, aside bool) (uint32, error) {
	j := &job{column: c, aside: aside, x: p.root.Fork(), input: a, size: x.Reserved(), done: make(chan struct{})}
	j.x.Hold(x)
	if !aside {
		if j.learns = c.teacher; c.chunks%lessonEvery == 0 {
			j.teaches = &lesson{ready: make(chan struct{})}
			c.teacher = j.teaches
		}
		c.chunks++
	}
	if p.idle > 0 {
		p.idle--
		p.workers.Go(p.serve)
	}
	p.work <- j
	return p.enqueue(j)
}

func (p *pipeline) submitBytes(data []byte, c *column) (uint32, error) {
	j := &job{column: c, x: p.root.Fork(), raw: data, size: len(data), done: make(chan struct{})}
	close(j.done)
	return p.enqueue(j)
}

func (p *pipeline) enqueue(j *job) (uint32, error) {
	j.handle = p.next
	p.next++
	p.queue, p.held = append(p.queue, j), p.held+j.size
	for len(p.queue) > 0 && (p.held > p.budget && len(p.queue) > 1 || len(p.queue) >= maxQueue || p.queue[0].finished()) {
		if err := p.collect(); err != nil {
			return 0, err
		}
	}
	return j.handle, nil
}

func (j *job) finished() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// collect waits for the oldest job and passes it on.
func (p *pipeline) collect() error {
	j := p.queue[0]
	<-j.done
	p.queue[0] = nil
	p.queue, p.held = p.queue[1:], p.held-j.size
	defer j.x.Release()
	if j.err != nil {
		return &columnError{j.column.name(), j.err}
	}
	return p.sink.add(j)
}

// columnError is a failure that surfaces while another column is being written, and so names its own.
type columnError struct {
	column string
	err    error
}

func (e *columnError) Error() string { return fmt.Sprintf("column %q: %v", e.column, e.err) }
func (e *columnError) Unwrap() error { return e.err }

func (p *pipeline) drain() error {
	for len(p.queue) > 0 {
		if err := p.collect(); err != nil {
			return err
		}
	}
	return nil
}

// stop ends the workers, once they have finished or abandoned their jobs.
func (p *pipeline) stop() {
	close(p.work)
	p.workers.Wait()
}

func (p *pipeline) serve() {
	for j := range p.work {
		opts := compressor.Options{Memory: compressor.Memory{}}
		if !j.aside {
			opts.Forced = j.column.forced
		}
		// Jobs start in order, so the teacher is already running.
		if j.learns != nil {
			<-j.learns.ready
			maps.Copy(opts.Memory, j.learns.memory)
		}
		j.err = safely.Do(func() (err error) {
			j.tree, err = p.compressor.Compress(j.x, j.input, opts)
			return err
		})
		if j.teaches != nil {
			j.teaches.memory = opts.Memory
			close(j.teaches.ready)
		}
		close(j.done)
	}
}
