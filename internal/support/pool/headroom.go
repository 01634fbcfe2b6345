package pool

import (
	"sync"
	"unsafe"
	"weak"
)

// Headroom is memory that is never touched. The collector runs whenever the heap has doubled, which
// in a small program is every few batches. While this is held, it runs at most once for so many bytes.
type Headroom [32 << 20]byte

var shared struct {
	sync.Mutex
	headroom weak.Pointer[Headroom]
}

// HoldHeadroom returns the one Headroom of the process, which lasts for as long as anyone refers to it.
func HoldHeadroom() *Headroom {
	shared.Lock()
	defer shared.Unlock()
	h := shared.headroom.Value()
	if h == nil {
		h = (*Headroom)(uncleared(int(unsafe.Sizeof(*h))))
		shared.headroom = weak.Make(h)
	}
	return h
}
