package intstats

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel/lanes"
)

// Frame is a way to bit-pack: each value less Base, in Bits bits, with a patch for
// each that does not fit.
//
// No value is below the base, not even a patched one. The format could hold that, but
// Rust Vortex filters on the distances, and would lose those rows.
type Frame struct {
	Base uint64
	Bits int
	// Size is about what the whole takes.
	Size int
}

// FullFrame returns the smallest frame that needs no patch.
func (s *Stats) FullFrame() Frame {
	least := s.key(s.Least)
	f := s.cover(keyRange{least, least + s.Span}, s.Array.Len())
	f.Size += s.ValiditySize
	return f
}

// cover returns the frame of n values in a range. It prefers a base of zero, which saves a node.
func (s *Stats) cover(r keyRange, n int) Frame {
	f := Frame{Base: s.key(r.lo), Bits: r.bits()}
	if r.lo >= s.flip && bits.Len64(r.hi-s.flip) == f.Bits {
		f.Base = 0
	}
	f.Size = frameSize(f, n)
	return f
}

func frameSize(f Frame, n int) int {
	size := LeafSize + Blocks(n)*lanes.BlockBytes(f.Bits)
	if f.Base != 0 {
		size += wire.NodeOverhead + 4
	}
	return size
}

// HasNegative reports whether a value is below zero.
func (s *Stats) HasNegative() bool { return s.key(s.Least) < s.flip }

// Wraps reports whether the distances from the least value overflow a signed type.
func (s *Stats) Wraps() bool { return s.flip != 0 && s.Span >= s.flip }

// Frame returns the frame that makes the integers smallest. A sample suggests frames
// that leave out the greatest values; counting their patches then settles the choice.
func (s *Stats) Frame(x *array.Exec) (Frame, error) {
	if s.frame != nil {
		return *s.frame, nil
	}
	best := s.FullFrame()
	var frames []Frame
	if !s.HasNegative() {
		frames = s.suggest(0, func(distance uint64) uint64 { return distance + s.Least })
	}
	if s.Least != 0 && !s.patchless && !s.Wraps() {
		frames = append(frames, s.suggest(s.Least, func(distance uint64) uint64 { return distance })...)
	}
	slices.SortStableFunc(frames, bySize)
	const finalists = 3
	for _, f := range frames[:min(len(frames), finalists)] {
		// A sample can be this far out.
		if f.Size > best.Size+best.Size/16 {
			break
		}
		outside, err := Outside(x, s.Array, f.Base, 1<<f.Bits-1)
		if err != nil {
			return best, err
		}
		f.Size = s.patchedSize(f, s.Array.Validity().Mask(outside).Count())
		if f.Size < best.Size {
			best = f
		}
		x.Free(outside.Bytes())
	}
	s.frame = &best
	return best, nil
}

func bySize(a, b Frame) int { return cmp.Compare(a.Size, b.Size) }

// FoldedSize returns about what signed integers take when their magnitudes are packed
// with patches, or the greatest int if that would be no narrower than the full frame.
func (s *Stats) FoldedSize() int {
	spare := 64 - 8*s.width
	frames := s.suggest(0, func(distance uint64) uint64 {
		v := int64(distance+s.Least) << spare >> spare
		return uint64(v<<1 ^ v>>63)
	})
	if len(frames) == 0 {
		return math.MaxInt
	}
	return wire.NodeOverhead + slices.MinFunc(frames, bySize).Size
}

// suggest returns the frames at base that are narrower than the full one and hold most of
// the sample. Stored returns what is packed for a value, given its distance from the least.
func (s *Stats) suggest(base uint64, stored func(distance uint64) uint64) (frames []Frame) {
	sample := s.distances()
	var byWidth [65]int
	for _, d := range sample {
		byWidth[bits.Len64(stored(d))]++
	}
	missed := len(sample) - byWidth[0]
	for width := 1; width < s.Bits(); width++ {
		missed -= byWidth[width]
		if missed <= len(sample)/4 {
			f := Frame{Base: base, Bits: width}
			f.Size = s.patchedSize(f, int(int64(missed)*int64(s.Array.Len())/int64(len(sample))))
			frames = append(frames, f)
		}
	}
	return frames
}

func (s *Stats) patchedSize(f Frame, patches int) int {
	n := s.Array.Len()
	size := frameSize(f, n) + s.ValiditySize
	if patches > 0 {
		// The last term stands for the time that a patch takes to apply.
		size += IndexSize(patches, n) + PackedSize(patches, s.Bits(), s.width) + wire.NodeOverhead + patches/2
	}
	return size
}
