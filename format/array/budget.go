package array

import "sync/atomic"

// Budget is a bound on memory that several Execs share, as the batches of one scan do. It is safe for concurrent use.
type Budget struct {
	left atomic.Int64
	// step is the least that an Exec draws at a time, so that few of its allocations touch the shared count.
	step int
}

// NewBudget returns a budget of so many bytes.
func NewBudget(bytes int) *Budget {
	b := &Budget{step: min(1<<20, bytes/256)}
	b.left.Store(int64(bytes))
	return b
}

// Share makes all that x reserves count towards b too, and gives back what it drew from any earlier
// budget. Nil is no budget. The forks of x do not share it.
func (x *Exec) Share(b *Budget) {
	if x.budget != nil {
		x.budget.left.Add(int64(x.drawn))
	}
	x.budget, x.drawn = b, 0
}

// draw reports whether the budget, if any, lets x use so many bytes in all.
func (x *Exec) draw(total int) bool {
	if x.budget == nil || total <= x.drawn {
		return true
	}
	more := max(total-x.drawn, x.budget.step)
	if x.budget.left.Add(-int64(more)) < 0 {
		x.budget.left.Add(int64(more))
		return false
	}
	x.drawn += more
	return true
}
