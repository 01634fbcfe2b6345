package reader

import (
	"sync/atomic"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/support/pool"
)

// garbage lessens the work of the garbage collector for a caller that does not release its batches.
type garbage struct {
	// released is set once the caller has released any batch.
	released *atomic.Bool
	bytes    int
	headroom *pool.Headroom
}

// prepare readies a batch for the caller.
func (g *garbage) prepare(b *Batch, isDecoded bool) {
	if g.released.Load() {
		g.headroom = nil
		return
	}
	b.released = g.released
	const little = 4 << 20
	if g.bytes > little && g.headroom == nil {
		g.headroom = pool.HoldHeadroom()
	}
	if isDecoded {
		if buffers, known := array.AppendBuffers(nil, b.Array); known {
			b.x.ReleaseExcept(buffers)
		}
	}
	g.bytes += min(little, b.x.Reserved())
}
