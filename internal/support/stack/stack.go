// Package stack sizes the stacks of goroutines.
package stack

// stackBytes is about what decoding needs: layouts and encodings nest, and their frames are large.
const stackBytes = 40 << 10

// Grow readies the calling goroutine for decoding. Left alone, a new stack would double several times,
// and be walked and copied each time. That takes a tenth of the time of reading one row.
func Grow() { useStack(0) }

//go:noinline
func useStack(i int) byte {
	var room [stackBytes]byte
	return room[i]
}
