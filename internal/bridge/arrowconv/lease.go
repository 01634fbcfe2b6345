package arrowconv

import (
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

// heap leaves its memory to the garbage collector, so an import can outlive a release.
var heap = memory.NewGoAllocator()

// Lease tells when Arrow has released every buffer that was exported under it.
// Counting buffers, not records, keeps slices and retained columns safe.
type Lease struct {
	buffers atomic.Int64 // goes below zero once OnEnd has been called and all are released
	end     func()
}

// OnEnd arranges for end to be called when no buffer is left. Call it once, after the last export.
func (l *Lease) OnEnd(end func()) {
	l.end = end
	l.drop()
}

func (l *Lease) drop() {
	if l.buffers.Add(-1) == -1 {
		l.end()
	}
}

// buffer returns b as an Arrow buffer. A nil Lease counts nothing.
func (l *Lease) buffer(b []byte) *memory.Buffer {
	if l == nil {
		return memory.NewBufferBytes(b)
	}
	l.buffers.Add(1)
	return memory.NewBufferWithAllocator(b, lessor{heap, l})
}

// lessor is the allocator that Arrow hands leased buffers back to.
type lessor struct {
	memory.Allocator
	lease *Lease
}

func (l lessor) Free([]byte) { l.lease.drop() }
