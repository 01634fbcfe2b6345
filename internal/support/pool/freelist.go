package pool

import (
	"runtime"
	"slices"
	"sync"
)

// A freeList keeps the free buffers of one large size, and hands out the latest first, which is the likeliest to be in
// cache. A sync.Pool would hide some of them from other processors, which then pay for fresh memory.
type freeList struct {
	mu      sync.Mutex
	buffers []*byte
	// idle counts the first buffers, which have been here since the last collection.
	idle int
	// scheduled says that the next collection will call afterCollection.
	scheduled bool
}

func (s *freeList) get() *byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := len(s.buffers) - 1
	if last < 0 {
		return nil
	}
	first := s.buffers[last]
	s.buffers[last] = nil
	s.buffers, s.idle = s.buffers[:last], min(s.idle, last)
	return first
}

func (s *freeList) put(first *byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.buffers = append(s.buffers, first)
	if !s.scheduled {
		s.schedule()
	}
}

// schedule arranges for the next collection to call afterCollection. The caller has the lock.
func (s *freeList) schedule() {
	s.scheduled = true
	runtime.AddCleanup(new(*byte), (*freeList).afterCollection, s)
}

func (s *freeList) afterCollection() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropIdle()
	s.scheduled = false
	if len(s.buffers) > 0 {
		s.schedule()
	}
}

// dropIdle lets go of the buffers that nobody has wanted since it was last called. The caller has the lock.
func (s *freeList) dropIdle() {
	s.buffers = slices.Delete(s.buffers, 0, s.idle)
	s.idle = len(s.buffers)
}
