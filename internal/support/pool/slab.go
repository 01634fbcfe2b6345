package pool

// Slab hands out many short slices from few allocations, for the nodes of a tree that are freed together.
type Slab[T any] struct {
	// Step is the least number of elements to allocate at once.
	Step int
	free []T
}

// Make returns n zero elements.
func (s *Slab[T]) Make(n int) []T {
	if n > len(s.free) {
		s.free = make([]T, max(n, s.Step))
	}
	made := s.free[:n:n]
	s.free = s.free[n:]
	return made
}
