package intstats

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel/lanes"
)

// Frame is a way to bit-pack: each value less Base, in Bits bits, with a patch for
// each that does not fit.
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

// ZeroFrame returns the frame from zero that holds the greatest value.
func (s *Stats) ZeroFrame() Frame {
	return Frame{Bits: bits.Len64((s.Least + s.Span) & s.mask)}
}

// Frame returns the frame that makes the integers smallest. A sample suggests frames that
// leave out the outliers on both sides; counting their patches then settles the choice.
func (s *Stats) Frame(x *array.Exec) (Frame, error) {
	if s.frame != nil {
		return *s.frame, nil
	}
	best := s.FullFrame()
	for _, f := range s.suggest(best.Size) {
		outside, err := Outside(x, s.Array, f.Base, 1<<f.Bits-1)
		if err != nil {
			return best, err
		}
		if f.Size = s.patchedSize(f, s.Array.Validity().Mask(outside).Count()); f.Size < best.Size {
			best = f
		}
		x.Free(outside.Bytes())
	}
	s.frame = &best
	return best, nil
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

// suggest returns the few frames that the sample expects to take least, if that is near limit or below.
func (s *Stats) suggest(limit int) []Frame {
	if s.Bits() < 2 || !s.isClustered() {
		return nil
	}
	sample := slices.Clone(s.distances())
	slices.Sort(sample)
	// Rust Vortex takes the distances of a sorted array to be sorted too, and checks some.
	anchored := s.seemsSorted()
	var frames []Frame
	for width := s.Bits() - 1; width > 0; width-- {
		span := uint64(1)<<width - 1
		from, to := densest(sample, span, anchored)
		missed := len(sample) - (to - from)
		if missed > len(sample)/2 {
			break
		}
		f := Frame{Base: s.place(sample[from], sample[to-1], span, anchored), Bits: width}
		f.Size = s.patchedSize(f, int(int64(missed)*int64(s.Array.Len())/int64(len(sample))))
		if f.Size < limit+limit/16 && (f.Base == 0 || !s.patchless) {
			frames = append(frames, f)
		}
	}
	slices.SortStableFunc(frames, func(a, b Frame) int { return cmp.Compare(a.Size, b.Size) })
	return frames[:min(len(frames), 3)]
}

// isClustered reports whether most of the sample could fit one bit fewer. It spares
// evenly spread values the search.
func (s *Stats) isClustered() bool {
	const buckets = 16
	var counts [buckets]int
	shift := s.Bits() - 4
	if shift < 0 {
		return true
	}
	for _, d := range s.distances() {
		counts[d>>shift]++
	}
	for start, inside := 0, 0; start < buckets; start++ {
		if inside += counts[start]; start > buckets/2 {
			inside -= counts[start-buckets/2-1]
		}
		if 8*inside >= 7*len(s.distances()) {
			return true
		}
	}
	return false
}

// seemsSorted is true of every sorted array.
func (s *Stats) seemsSorted() bool { return slices.IsSorted(s.distances()) }

// densest returns the longest stretch of a sorted sample that a span holds.
func densest(sample []uint64, span uint64, anchored bool) (from, to int) {
	if anchored {
		return 0, sort.Search(len(sample), func(i int) bool { return sample[i] > span })
	}
	start := 0
	for i, d := range sample {
		for d-sample[start] > span {
			start++
		}
		if i+1-start > to-from {
			from, to = start, i+1
		}
	}
	return from, to
}

// place returns a base for a span that holds the distances from lo to hi.
func (s *Stats) place(lo, hi, span uint64, anchored bool) uint64 {
	zero := (s.flip - s.key(s.Least)) & s.mask // as a distance, which wraps if zero is below the least
	base := lo - min(lo, (span-(hi-lo))/2)
	switch positive := s.key(s.Least) >= s.flip; {
	case positive && s.Least <= span && hi <= span-s.Least:
		return 0
	case anchored || hi <= span:
		base = 0
	case !positive && zero <= lo && hi-zero <= span:
		return 0
	}
	return (s.Least + min(base, s.Span-span)) & s.mask
}
