package pool

import (
	"runtime"
	"slices"
	"sync"
)

// A shelf keeps the free buffers of one large size, and hands out the latest first, which is the likeliest to be in
// cache. A sync.Pool would hide some of them from other processors, which then pay for fresh memory.
type shelf struct {
	mu      sync.Mutex
	buffers []*byte
	// idle counts the first buffers, which have been here since the last collection.
	idle int
	// watched says that the next collection will call age.
	watched bool
}

func (s *shelf) get() *byte {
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

func (s *shelf) put(first *byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.buffers = append(s.buffers, first)
	if !s.watched {
		s.watch()
	}
}

// watch arranges for the next collection to call age. The caller has the lock.
func (s *shelf) watch() {
	s.watched = true
	runtime.AddCleanup(new(*byte), (*shelf).age, s)
}

func (s *shelf) age() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropIdle()
	s.watched = false
	if len(s.buffers) > 0 {
		s.watch()
	}
}

// dropIdle lets go of the buffers that nobody has wanted since it was last called. The caller has the lock.
func (s *shelf) dropIdle() {
	s.buffers = slices.Delete(s.buffers, 0, s.idle)
	s.idle = len(s.buffers)
}
