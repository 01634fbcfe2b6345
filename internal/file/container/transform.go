package container

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/layout"
)

// Transforms is the chain that a segment's blocks pass through, from the top of the stack down. Its
// plain blocks are shorter by the overhead, so that each is stored as one block.
type Transforms struct {
	Chain []*layout.Transform
	// Handle and Index say which segment it is, as in [layout.Block].
	Handle uint32
	Index  string
}

// MaxOverhead is the most that a chain may add to a block.
const MaxOverhead = BlockLen / 4

// Overhead returns the bytes that the chain adds to each block.
func (t Transforms) Overhead() (bytes int) {
	for _, step := range t.Chain {
		bytes += step.Overhead
	}
	return bytes
}

// StoredLen returns the length of a segment once it has been transformed. Even an empty one has a block.
func (t Transforms) StoredLen(plain int) int {
	block := BlockLen - t.Overhead()
	return plain + max(1, (plain+block-1)/block)*t.Overhead()
}

// PlainLen is the inverse of [Transforms.StoredLen].
func (t Transforms) PlainLen(stored int) (int, error) {
	plain := stored - Blocks(stored)*t.Overhead()
	if t.Overhead() > MaxOverhead || plain < 0 || t.StoredLen(plain) != stored {
		return 0, format.Corruptf("%d bytes are not whole transformed blocks", stored)
	}
	return plain, nil
}

// Store transforms a whole segment into dst, which has its stored length.
func (t Transforms) Store(ctx context.Context, dst, plain []byte) error {
	steps := slices.Clone(t.Chain)
	slices.Reverse(steps)
	return t.each(ctx, steps, 1, dst, plain, 0, Blocks(len(dst)))
}

// Restore turns stored blocks, from the given one on, back into dst. The segment has so many blocks in all.
func (t Transforms) Restore(ctx context.Context, dst, stored []byte, first, blocks int) error {
	return t.each(ctx, t.Chain, -1, dst, stored, first, blocks)
}

// each passes each block of src through the steps. Growth is 1 if they add their overhead, and -1 if they remove it.
func (t Transforms) each(ctx context.Context, steps []*layout.Transform, growth int, dst, src []byte, first, blocks int) error {
	srcBlock := BlockLen - max(0, growth)*t.Overhead()
	for number := first; len(src) > 0 || number == first; number++ {
		at := layout.Block{Segment: t.Handle, Index: t.Index, Number: number, Last: number == blocks-1}
		block := src[:min(len(src), srcBlock)]
		src = src[len(block):]
		for i, step := range steps {
			size := len(block) + growth*step.Overhead
			out := dst
			if i < len(steps)-1 {
				out = make([]byte, size)
			}
			if err := step.Apply(ctx, out[:size:size], block, at); err != nil {
				return err
			}
			block = out[:size]
		}
		dst = dst[len(block):]
	}
	return nil
}

// EncodeOwnIDs returns what follows the trailer in a segment that is transformed. Nobody can renumber
// the nodes of such a segment when it is copied, so it has a list of IDs of its own:
//
//	each ID and a zero byte | length of those u32
func EncodeOwnIDs(ids []format.WireID) (list []byte) {
	for _, id := range ids {
		list = append(append(list, id...), 0)
	}
	return binary.LittleEndian.AppendUint32(list, uint32(len(list)))
}

// DecodeOwnIDs returns the IDs in the list, which is without its length.
func DecodeOwnIDs(list []byte) (ids []format.WireID) {
	for id := range bytes.SplitSeq(bytes.TrimSuffix(list, []byte{0}), []byte{0}) {
		ids = append(ids, format.WireID(id))
	}
	return ids
}
