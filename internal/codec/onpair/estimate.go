package onpair

import (
	"math/bits"
	"slices"

	"github.com/vortex/vortex/internal/codec/textrows"
)

// Estimate predicts from a small sample the bytes that the dictionary, its
// offsets and the bit-packed codes would take for the given rows. Row offsets
// and lengths, which FSST needs as well, are not counted.
//
// It also tells when an encoder trained on earlier chunks has gone stale.
func (e *Encoder) Estimate(data []byte, offsets []uint32) int {
	const sampleBytes = 8 << 10
	size := len(e.dict.bytes) + offsetBytes*len(e.dict.offsets)
	t := trainers.Get().(*trainer)
	defer trainers.Put(t)
	t.sample.Draw(data, offsets, sampleBytes, textrows.EstimateSeed)
	t.codes, t.codeOffsets = e.Encode(t.codes, t.codeOffsets, t.sample.Data, t.sample.Offsets)
	if len(t.codes) == 0 {
		return size
	}
	packedBits := int64(len(t.codes)) * int64(bits.Len16(slices.Max(t.codes)))
	return size + int(packedBits*int64(textrows.Size(offsets))/int64(8*len(t.sample.Data)))
}
