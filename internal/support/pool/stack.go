package pool

// stackBytes is about what decoding needs: layouts and encodings nest, and their frames are large.
const stackBytes = 40 << 10

// GrowStack readies a new goroutine for decoding. Left alone, its stack would double several times,
// and be walked and copied each time. That takes a tenth of the time of reading one row.
func GrowStack() { useStack(0) }

//go:noinline
func useStack(i int) byte {
	var room [stackBytes]byte
	return room[i]
}
