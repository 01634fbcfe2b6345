package array

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/support/pool"
)

// Exec carries the context, the limits and the memory of one piece of work,
// such as decoding a batch. All that it allocates counts towards
// [format.Limits.MaxBatchBytes], so a long job takes a [Exec.Fork] for each batch.
//
// An Exec serves one goroutine at a time. The garbage collector frees its
// memory, unless [Exec.Release] recycles it first.
type Exec struct {
	ctx    context.Context //nolint:containedctx // An Exec is the per-call state that every plugin receives.
	limits format.Limits
	used   int
	owned  [][]byte
	held   []*Exec
	shares atomic.Int32 // holders besides the creator
	// budget, if set, is shared with others, and drawn is how much of it x has taken.
	budget *Budget
	drawn  int
}

// NewExec returns an Exec under ctx and limits.
func NewExec(ctx context.Context, limits format.Limits) *Exec {
	return &Exec{ctx: ctx, limits: limits.WithDefaults()}
}

// Fork returns an Exec with the same context and limits, and memory of its own.
// It is safe to call from any goroutine.
func (x *Exec) Fork() *Exec { return &Exec{ctx: x.ctx, limits: x.limits} }

// Context returns the context of the work.
func (x *Exec) Context() context.Context { return x.ctx }

// Limits returns the limits, with defaults filled in.
func (x *Exec) Limits() format.Limits { return x.limits }

// Reserved returns the bytes that count towards the limits of x and of those that it holds.
func (x *Exec) Reserved() int {
	total := x.used
	for _, other := range x.held {
		total += other.Reserved()
	}
	return total
}

// Reserve counts n values of the given size towards the limit. Call it before
// allocating, other than through x, for a length that a file claims.
func (x *Exec) Reserve(n, size int) error {
	if n < 0 || size > 0 && n > (x.limits.MaxBatchBytes-x.used)/size || !x.draw(x.used+n*size) {
		return format.Limitf("decoding needs more than %d bytes at once (MaxBatchBytes)", x.limits.MaxBatchBytes)
	}
	x.used += n * size
	return nil
}

// Alloc returns room for n values of the given size. Its content is arbitrary.
func (x *Exec) Alloc(n, size int) ([]byte, error) {
	if err := x.Reserve(n, size); err != nil {
		return nil, err
	}
	b := pool.Get(n * size)
	if len(b) >= pool.Smallest {
		x.owned = append(x.owned, b)
	}
	return b[:len(b):len(b)], nil
}

// Make is [Exec.Alloc] for a slice of numbers.
func Make[T dtype.Number](x *Exec, n int) ([]T, error) {
	b, err := x.Alloc(n, int(unsafe.Sizeof(T(0))))
	return kernel.Cast[T](b), err
}

// Free recycles scratch space from Alloc at once, while it is still in cache.
// No reference to it may remain.
func (x *Exec) Free(b []byte) {
	if len(b) < pool.Smallest {
		return
	}
	for i, owned := range slices.Backward(x.owned) {
		if &owned[0] == &b[0] {
			x.owned = slices.Delete(x.owned, i, i+1)
			x.used -= len(owned)
			pool.Put(owned)
			return
		}
	}
}

// Hold keeps the memory of other from being recycled until x is released too.
// Other must not have been released yet, and may be in use by other goroutines.
func (x *Exec) Hold(other *Exec) {
	other.shares.Add(1)
	x.held = append(x.held, other)
}

// Release recycles the memory of x, once every holder is released too. Neither x
// nor any array made with it may be used afterwards. Calling it is optional.
func (x *Exec) Release() {
	if x.shares.Add(-1) != -1 {
		return
	}
	x.Share(nil)
	for _, b := range x.owned {
		pool.Put(b)
	}
	for _, other := range x.held {
		other.Release()
	}
	x.owned, x.held, x.used = nil, nil, math.MaxInt
}

// Lazy holds what an array computes once and shares among its callers, such as a
// decoded dictionary. The zero value is ready for use.
type Lazy[T any] struct {
	mu    sync.Mutex
	value atomic.Pointer[T]
}

// Get returns the value, calling compute if it has not yet succeeded. The Exec
// that compute receives is never released, so the value can outlive x.
func (l *Lazy[T]) Get(x *Exec, compute func(*Exec) (T, error)) (T, error) {
	if v, ok := l.Peek(); ok {
		return v, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if v, ok := l.Peek(); ok {
		return v, nil
	}
	v, err := compute(x.Fork())
	if err == nil {
		l.value.Store(&v)
	}
	return v, err
}

// Peek returns the value if it has been computed.
func (l *Lazy[T]) Peek() (v T, ok bool) {
	if p := l.value.Load(); p != nil {
		return *p, true
	}
	return v, false
}
