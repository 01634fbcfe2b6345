package writer

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/compressor"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/internal/support/safely"
)

// pipeline makes segments in the background and hands them to the sink in the
// order in which they came, so that the bytes do not depend on timing.
type pipeline struct {
	root   *array.Exec
	plan   *plan
	sink   *sink
	budget int

	queue   []*job // submitted and not yet collected
	held    int    // the bytes of their input
	next    uint32
	work    chan *job
	workers sync.WaitGroup
	idle    int // how many more workers may be started

	explained map[string]bool
}

// segmentKind says what a segment holds. Among those that are written together it is also their order,
// which puts what scans read first beside the footer.
type segmentKind uint8

const (
	kindRows segmentKind = iota
	kindAddition
	kindAside
	kindZoneMap
)

// job is one segment on its way.
type job struct {
	handle     uint32
	column     *column
	kind       segmentKind
	transforms container.Transforms
	x          *array.Exec
	size       int
	// produce sets tree or raw, on a worker.
	produce func() error

	done chan struct{}
	tree *wire.Tree
	raw  []byte
	err  error
	// explanation is nil unless one is wanted.
	explanation *compressor.Explanation
}

// schemeState is what the schemes keep after one chunk, such as trained tables.
type schemeState struct {
	ready  chan struct{}
	memory compressor.Memory
}

// stateEvery is how often a chunk passes the schemes' state on. The chunks between run in parallel.
const stateEvery = 8

// maxQueue bounds the jobs in flight when they are small.
const maxQueue = 1024

func newPipeline(x *array.Exec, p *plan, s *sink) *pipeline {
	return &pipeline{root: x, plan: p, sink: s, budget: p.bufferBytes / 4, idle: p.concurrency, explained: map[string]bool{}}
}

// submitArray compresses a, whose memory x holds.
func (p *pipeline) submitArray(x *array.Exec, a array.Array, j *job) (uint32, error) {
	j.x, j.size = p.root.Fork(), x.Reserved()
	j.x.Hold(x)
	with, opts := p.plan.compressor, compressor.Options{Memory: compressor.Memory{}}
	var earlier, later *schemeState
	switch c := j.column; j.kind {
	case kindRows:
		opts.Forced, earlier = c.forced, c.latest
		if c.chunks%stateEvery == 0 {
			later = &schemeState{make(chan struct{}), opts.Memory}
			c.latest = later
		}
		c.chunks++
	case kindZoneMap:
		with = p.plan.coreCompressor()
	default:
	}
	if p.plan.explain != nil && j.kind != kindZoneMap {
		j.explanation = new(compressor.Explanation)
		opts.Explanation = j.explanation
	}
	j.produce = func() (err error) {
		if later != nil {
			defer close(later.ready)
		}
		// Jobs start in order, so the earlier one is already running.
		if earlier != nil {
			<-earlier.ready
			maps.Copy(opts.Memory, earlier.memory)
		}
		j.tree, err = p.plan.compress(j.x, with, a, opts)
		return err
	}
	return p.submit(j)
}

func (p *pipeline) submitBytes(data []byte, j *job) (uint32, error) {
	j.x, j.raw, j.size = p.root.Fork(), data, len(data)
	j.produce = func() error { return nil }
	return p.submit(j)
}

func (p *pipeline) submit(j *job) (uint32, error) {
	j.handle, j.transforms.Handle, j.done = p.next, p.next, make(chan struct{})
	p.next++
	if p.work == nil {
		p.work = make(chan *job, maxQueue+1)
	}
	if p.idle > 0 {
		p.idle--
		p.workers.Go(p.serve)
	}
	p.work <- j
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
	if err := p.explain(j); err != nil {
		return err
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
	if p.work != nil {
		close(p.work)
	}
	p.workers.Wait()
}

func (p *pipeline) serve() {
	for j := range p.work {
		j.err = safely.Do(func() error {
			if err := j.produce(); err != nil || len(j.transforms.Chain) == 0 {
				return err
			}
			return j.transform()
		})
		close(j.done)
	}
}

// transform turns what the job has produced into the bytes to store.
func (j *job) transform() error {
	plain := j.raw
	if j.tree != nil {
		var ids container.Numbering[format.WireID]
		pieces, _, err := j.tree.Encode(ids.Number)
		if err != nil {
			return err
		}
		pieces = append(slices.Clip(pieces), container.EncodeOwnIDs(ids.IDs))
		if plain, err = j.x.Alloc(totalLen(pieces), 1); err != nil {
			return err
		}
		defer j.x.Free(plain)
		appendPieces(plain[:0], pieces)
	}
	stored, err := j.x.Alloc(j.transforms.StoredLen(len(plain)), 1)
	if err != nil {
		return err
	}
	j.tree, j.raw = nil, stored
	return j.transforms.Store(j.x.Context(), stored, plain)
}
