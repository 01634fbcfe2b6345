package compute

import (
	"encoding/binary"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/kernel"
)

// matchBytes sets the bit of each value that satisfies p, null or not.
func matchBytes(out array.Bitmap, a *array.Bytes, p *array.Predicate) {
	want, ok := p.Equals()
	if !ok {
		for i := range a.Len() {
			out.Set(i, p.TestBytes(a.At(i)))
		}
		return
	}
	// The first half of a view, its length and first bytes, settles nearly every row.
	text := want.Text()
	var head [8]byte
	binary.LittleEndian.PutUint32(head[:], uint32(len(text)))
	copy(head[4:], text)
	first := binary.LittleEndian.Uint64(head[:])
	out.Fill(0, out.Len(), p.Negated())
	for i, view := range kernel.Cast[[2]uint64](a.Views()) {
		if view[0] == first && string(a.At(i)) == text {
			out.Set(i, !p.Negated())
		}
	}
}
