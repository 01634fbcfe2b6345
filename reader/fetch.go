package reader

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/support/safely"
)

// fetcher gets the segments of one scan. It reads each once, merging neighbours, and keeps
// it until the scan has passed its rows. Layouts reach it through an [access].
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

// read is one request to the source, for one or more whole segments.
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

// add notes a segment that is new to the scan. The caller has the lock.
func (s *fetcher) add(n *layout.Node, i int) *segment {
	seg := &segment{stored: s.file.stored(n, i), memory: s.root.Fork(), until: n.End}
	s.segments[segmentKey{n, i}] = seg
	return seg
}

// want plans to read whole those segments of the nodes that are new. For a source that is read ahead, it also starts.
func (s *fetcher) want(nodes []*layout.Node) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var fresh []*segment
	for _, n := range nodes {
		for i := range n.Stored.Segments {
			if s.segments[segmentKey{n, i}] == nil {
				fresh = append(fresh, s.add(n, i))
			}
		}
	}
	s.plan(fresh)
}

// plan gives each segment its read. The caller has the lock.
func (s *fetcher) plan(fresh []*segment) {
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
	r.err = safely.Do(func() error { return s.fill(r) })
	r.segments = nil
}

func (s *fetcher) fill(r *read) (err error) {
	ctx := s.reading.Context()
	var room []byte
	if _, resident := s.file.resident(r.offset, r.length); !resident {
		if err := ctx.Err(); err != nil {
			return err
		}
		if room, err = r.memory.Alloc(r.length, 1); err != nil {
			return err
		}
	}
	if len(room) > longSegment && len(r.segments) == 1 && s.file.settings.Ahead == 0 && s.file.HasChecksums() {
		r.data = room
		return s.fillInPieces(r, r.segments[0])
	}
	if r.data, err = s.file.load(ctx, room, r.offset, r.length, &s.usage); err != nil {
		return err
	}
	for _, seg := range r.segments {
		seg.damage = s.file.check(seg.Span, seg.storedBytes())
	}
	return nil
}

// longSegment is the length from which the start of a segment has left the cache by the time that its end is read.
const longSegment = 2 << 20

func (s *fetcher) fillInPieces(r *read, seg *segment) error {
	var sum uint32
	offset := r.offset
	for piece := range slices.Chunk(r.data, max(256<<10, s.file.settings.MaxRead)) {
		s.usage.add(len(piece))
		if err := s.file.read(s.reading.Context(), piece, offset); err != nil {
			return err
		}
		sum, offset = kernel.CRC32(sum, piece), offset+int64(len(piece))
	}
	seg.damage = cmp.Or(seg.Readable(), seg.CompareSum(sum))
	return nil
}

// load fetches the nodes' segments whole. Of reads that are planned already, it leaves those that another
// goroutine has begun, so that two workers share the reading and do not queue for it.
func (s *fetcher) load(nodes []*layout.Node) {
	if len(nodes) == 0 {
		return
	}
	s.want(nodes)
	if s.file.settings.Ahead > 0 {
		return
	}
	for _, n := range nodes {
		for i := range n.Stored.Segments {
			if r := s.readOf(n, i); r != nil {
				s.start(r)
			}
		}
	}
}

func (s *fetcher) readOf(n *layout.Node, i int) *read {
	s.mu.Lock()
	defer s.mu.Unlock()
	if seg := s.segments[segmentKey{n, i}]; seg != nil {
		return seg.read
	}
	return nil
}

// hold returns segment i of a node, which lasts as long as x. If it is new to the scan, it will be fetched
// in blocks or whole. The scan keeps it until it has passed the given row.
func (s *fetcher) hold(x *array.Exec, n *layout.Node, i int, inBlocks bool, until int) *segment {
	s.mu.Lock()
	defer s.mu.Unlock()
	seg := s.segments[segmentKey{n, i}]
	if seg == nil {
		seg = s.add(n, i)
		seg.until = until
		if !inBlocks {
			s.plan([]*segment{seg})
		}
	}
	seg.until = max(seg.until, until)
	x.Hold(seg.memory)
	return seg
}

// share returns the place of what a node builds once for the scan.
func (s *fetcher) share(n *layout.Node) *array.Lazy[any] {
	s.mu.Lock()
	defer s.mu.Unlock()
	value := s.shared[n]
	if value == nil {
		value = new(array.Lazy[any])
		s.shared[n] = value
	}
	return value
}

// passed lets go of all that serves only rows before the given one.
func (s *fetcher) passed(row int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, seg := range s.segments {
		if seg.until <= row {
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
