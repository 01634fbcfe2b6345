package kernel_test

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vortex/vortex/internal/kernel"
)

// views returns string views whose bytes, padding too, are below limit.
func (t trial) views(limit int) []byte {
	views := make([]byte, 16*t.n)
	for i := range views {
		views[i] = byte(t.IntN(limit))
	}
	for view := range slices.Chunk(views, 16) {
		binary.LittleEndian.PutUint32(view, []uint32{t.Uint32N(16), t.Uint32N(16), 256 + t.Uint32N(4), t.Uint32()}[t.IntN(4)])
	}
	return t.copy(views)
}

func lengthOf(views []byte, i int) uint64 { return uint64(binary.LittleEndian.Uint32(views[16*i:])) }

func TestCleanViews(t *testing.T) {
	trials(t, func(t trial) {
		for range min(t.n, 20) + 1 {
			views := t.views(128)
			if t.n > 0 {
				views[16*t.IntN(t.n)+4+t.IntN(12)] = 0x80
			}
			want, ascii := slices.Clone(views), true
			for i := range t.n {
				held := want[16*i+4:][:4]
				if length := lengthOf(views, i); length <= 12 {
					held = held[:length]
					clear(want[16*i+4:][length:12])
				}
				ascii = ascii && !slices.Contains(held, 0x80)
			}
			dst, long := t.noise(16*t.n), t.noise((t.n+7)/8)
			require.Equal(t, ascii, kernel.CleanViews(kernel.Cast[[2]uint64](dst), kernel.Cast[[2]uint64](views), long))
			t.sameBytes(want, dst)
			t.sameBytes(makeBitmap(t.n, func(i int) bool { return lengthOf(views, i) > 12 }), long)
		}
	})
}

func TestViewLengths(t *testing.T) {
	trials(t, func(t trial) {
		views := t.views(256)
		var want [2]uint64
		for i := range t.n {
			want[0] += lengthOf(views, i)
			if lengthOf(views, i) > 12 {
				want[1] += lengthOf(views, i)
			}
		}
		all, long := kernel.ViewLengths(kernel.Cast[[2]uint64](views))
		require.Equal(t, want, [2]uint64{all, long})
	})
}

func TestViewsOutside(t *testing.T) {
	trials(t, func(t trial) {
		for _, limit := range []int{1, 2, 256} {
			if t.n == 0 {
				return
			}
			raw := t.views(limit)
			views := kernel.Cast[[2]uint64](raw)
			key := func(i int) uint64 { return binary.BigEndian.Uint64(raw[16*i+4:]) }
			a, b := t.IntN(t.n), t.IntN(t.n)
			ends, above, below := [2][2]uint64{views[a], views[b]}, min(key(a), key(b)), max(key(a), key(b))
			want := makeBitmap(t.n, func(i int) bool {
				least, most := key(i), key(i)
				if lengthOf(raw, i) > 12 {
					least, most = least>>32<<32, most|(1<<32-1)
				}
				return !slices.Contains(ends[:], views[i]) && (least <= above || most >= below)
			})
			marks := t.noise(len(want))
			kernel.ViewsOutside(marks, views, &ends, above, below)
			t.sameBytes(want, marks, limit)
		}
	})
}
