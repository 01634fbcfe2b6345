// Package pool recycles byte buffers. Fresh memory costs a page fault and a
// clearing for every page, which is several times the cost of decoding into it.
package pool

import (
	"math/bits"
	"strings"
	"sync"
	"unsafe"
)

const (
	// Smallest is the size below which the allocator is as quick as the pool.
	Smallest = 1 << 10
	// From this size on, filling a buffer takes far longer than a lock does.
	smallestListed = 128 << 10
	largest        = 1 << 28
	// Four classes to each doubling waste at most a quarter.
	stepBits = 2
)

// Each class holds pointers to the first byte, which fit an interface without allocating.
var (
	classes   [32 << stepBits]sync.Pool
	freeLists [32 << stepBits]freeList
)

func classOf(n int) (class, size int) {
	shift := bits.Len(uint(n-1)) - 1 - stepBits
	steps := (n-1)>>shift + 1
	return shift<<stepBits + steps, steps << shift
}

// Get returns n bytes of arbitrary content, aligned to at least 8.
func Get(n int) []byte { return poisoned(get(n)) }

func get(n int) []byte {
	if n < Smallest || n > largest {
		return make([]byte, n, (n+15)&^15)
	}
	class, size := classOf(n)
	var first *byte
	if size >= smallestListed {
		first = freeLists[class].get()
	} else {
		first, _ = classes[class].Get().(*byte)
	}
	if first != nil {
		return unsafe.Slice(first, size)[:n]
	}
	return uncleared(size)[:n]
}

// uncleared allocates as make does, less the pass that writes zeros. Only strings.Builder offers that.
func uncleared(n int) []byte {
	var b strings.Builder
	b.Grow(n)
	b.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(b.String()), n)
}

// Put gives back a buffer from Get, to which no reference may remain.
func Put(b []byte) {
	if cap(b) < Smallest || cap(b) > largest {
		return
	}
	class, size := classOf(cap(b))
	if size != cap(b) {
		return
	}
	first := unsafe.SliceData(poisoned(b[:size]))
	if size >= smallestListed {
		freeLists[class].put(first)
	} else {
		classes[class].Put(first)
	}
}

// Grow returns b, a buffer from Get or nil, with room for n more bytes. If it
// has to move, the old buffer is recycled.
func Grow(b []byte, n int) []byte {
	if cap(b)-len(b) >= n {
		return b
	}
	grown := Get(max(len(b)+n, 2*len(b)))[:len(b)]
	copy(grown, b)
	Put(b)
	return grown
}
