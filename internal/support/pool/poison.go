package pool

import "sync/atomic"

// poisoners counts those who have asked for poison.
var poisoners atomic.Int32

// fills varies the poison, so that two runs of code that lets it through give different bytes.
var fills atomic.Uint32

// Poison has buffers overwritten as they are handed out and taken back, until stop is
// called. Code that reads memory before it writes it, or after it frees it, then gives
// wrong values every time, and not only under load.
func Poison() (stop func()) {
	poisoners.Add(1)
	return func() { poisoners.Add(-1) }
}

func poisoned(b []byte) []byte {
	if poisoners.Load() == 0 || len(b) == 0 {
		return b
	}
	b[0] = 0x80 | byte(fills.Add(1)%127)
	for filled := 1; filled < len(b); filled *= 2 {
		copy(b[filled:], b[:filled])
	}
	return b
}
