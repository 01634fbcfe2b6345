package reader

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/file/container"
	"github.com/vortex/vortex/internal/support/safely"
)

// fetcher is the [layout.Source] of one scan. It reads each segment once, merging
// neighbours, and keeps it until the scan has passed its rows.
type fetcher struct {
	file *File
	// root is the parent of the segments' memory, and reading that of the reads, which end with the scan.
	root, reading *array.Exec
	usage         usage
	slots         chan struct{} // one for each read that may be under way in the background
	busy          sync.WaitGroup

	mu       sync.Mutex
	segments map[segmentKey]*segment
	shared   map[*layout.Node]*array.Lazy[any]
}

type segmentKey struct {
	node *layout.Node
	i    int
}

// segment is one node's use of a span of the file.
type segment struct {
	container.Span
	read *read
	// memory holds the read's buffer, and whatever parsing the array allocates.
	memory *array.Exec

	damage error // set by the read

	parsed   sync.Once
	parseErr error
	array    array.Array
}

// read is one request to the source, for one or more segments.
type read struct {
	offset   int64
	length   int
	memory   *array.Exec
	segments []*segment
	claimed  atomic.Bool
	done     chan struct{}
	data     []byte
	err      error
}

func newFetcher(f *File, root, reading *array.Exec) *fetcher {
	return &fetcher{
		file: f, root: root, reading: reading, slots: make(chan struct{}, max(1, f.settings.Concurrency)),
		segments: map[segmentKey]*segment{}, shared: map[*layout.Node]*array.Lazy[any]{},
	}
}

// want plans the reads of those segments of the nodes that are new. For a
// source that is read ahead, it also starts them.
func (s *fetcher) want(nodes []*layout.Node) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var fresh []*segment
	for _, n := range nodes {
		for i, number := range n.Stored.Segments {
			if key := (segmentKey{n, i}); s.segments[key] == nil {
				s.segments[key] = &segment{Span: s.file.footer.parsed.Segments[number], memory: s.root.Fork()}
				fresh = append(fresh, s.segments[key])
			}
		}
	}
	slices.SortFunc(fresh, func(a, b *segment) int { return cmp.Compare(a.Offset, b.Offset) })
	settings := s.file.settings
	var reads []*read
	var last *read
	for _, seg := range fresh {
		if last == nil || seg.Offset-last.offset-int64(last.length) > int64(settings.Gap) || seg.End()-last.offset > int64(settings.MaxRead) {
			last = &read{offset: seg.Offset, memory: s.reading.Fork(), done: make(chan struct{})}
			reads = append(reads, last)
		}
		last.length = max(last.length, int(seg.End()-last.offset))
		seg.read, last.segments = last, append(last.segments, seg)
		seg.memory.Hold(last.memory)
	}
	for _, r := range reads {
		if settings.Ahead == 0 {
			r.memory.Release() // its segments hold it, and only one that is held is ever read
			continue
		}
		s.busy.Go(func() {
			defer r.memory.Release()
			s.slots <- struct{}{}
			s.start(r)
			<-s.slots
		})
	}
}

// start does a read and verifies its segments while they are in cache, unless another goroutine has begun it.
func (s *fetcher) start(r *read) {
	if !r.claimed.CompareAndSwap(false, true) {
		return
	}
	defer close(r.done)
	s.fill(r)
	for _, seg := range r.segments {
		if r.err == nil {
			seg.damage = s.file.check(seg.Span, seg.bytes())
		}
	}
	r.segments = nil
}

func (s *fetcher) fill(r *read) {
	var resident bool
	if r.data, resident = s.file.resident(r.offset, r.length); resident {
		if _, mapped := s.file.source.(memory); mapped {
			s.usage.add(r.length)
			s.file.usage.add(r.length)
		}
		return
	}
	r.err = safely.Do(func() (err error) {
		if err := s.reading.Context().Err(); err != nil {
			return err
		}
		if r.data, err = r.memory.Alloc(r.length, 1); err != nil {
			return err
		}
		s.usage.add(r.length)
		return s.file.read(s.reading.Context(), r.data, r.offset)
	})
}

// load fetches what the nodes need. Of reads that are planned already, it leaves those
// that another goroutine has begun, so that two workers share the reading and do not queue for it.
func (s *fetcher) load(nodes []*layout.Node) {
	if s.want(nodes); s.file.settings.Ahead > 0 {
		return
	}
	for _, n := range nodes {
		for i := range n.Stored.Segments {
			s.start(s.find(n, i).read)
		}
	}
}

func (s *fetcher) find(n *layout.Node, i int) *segment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.segments[segmentKey{n, i}]
}

// segment returns a segment that has been read and verified, and that lasts as long as x.
func (s *fetcher) segment(x *array.Exec, n *layout.Node, i int) (*segment, error) {
	if i < 0 || i >= len(n.Stored.Segments) {
		return nil, format.Corruptf("layout %s has no segment %d", n.Stored.ID, i)
	}
	seg := s.find(n, i)
	if seg == nil {
		s.want([]*layout.Node{n})
		seg = s.find(n, i)
	}
	x.Hold(seg.memory)
	if s.file.settings.Ahead == 0 {
		s.start(seg.read)
	}
	if <-seg.read.done; seg.damage != nil {
		return nil, inRows(n, seg.damage)
	}
	return seg, seg.read.err
}

func inRows(n *layout.Node, err error) error {
	return fmt.Errorf("rows %d to %d: %w", n.Start, n.End, err)
}

func (seg *segment) bytes() []byte {
	return seg.read.data[seg.Offset-seg.read.offset:][:seg.Length:seg.Length]
}

// Bytes implements [layout.Source].
func (s *fetcher) Bytes(x *array.Exec, n *layout.Node, i int) ([]byte, error) {
	seg, err := s.segment(x, n, i)
	if err != nil {
		return nil, err
	}
	return seg.bytes(), nil
}

// Array implements [layout.Source].
func (s *fetcher) Array(x *array.Exec, n *layout.Node, i int) (array.Array, error) {
	seg, err := s.segment(x, n, i)
	if err != nil {
		return nil, err
	}
	seg.parsed.Do(func() {
		seg.parseErr = safely.Do(func() error {
			tree, err := wire.DecodeTree(seg.bytes(), s.file.footer.parsed.ArrayIDs, s.file.limits)
			if err == nil {
				seg.array, err = wire.Read(seg.memory, s.file.registry, tree, n.DType, n.Len())
			}
			return err
		})
	})
	if seg.parseErr != nil {
		return nil, inRows(n, seg.parseErr)
	}
	return seg.array, nil
}

// Shared implements [layout.Source].
func (s *fetcher) Shared(x *array.Exec, n *layout.Node, build func(*array.Exec) (any, error)) (any, error) {
	s.mu.Lock()
	value := s.shared[n]
	if value == nil {
		value = new(array.Lazy[any])
		s.shared[n] = value
	}
	s.mu.Unlock()
	return value.Get(x, build)
}

// passed lets go of all that serves only rows before the given one.
func (s *fetcher) passed(row int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, seg := range s.segments {
		if key.node.End <= row {
			seg.memory.Release()
			delete(s.segments, key)
		}
	}
	maps.DeleteFunc(s.shared, func(n *layout.Node, _ *array.Lazy[any]) bool { return n.End <= row })
}

// close waits for the reads in the background, whose context has ended, and lets go of everything.
func (s *fetcher) close() {
	s.busy.Wait()
	s.passed(math.MaxInt)
}
