// Package intstats is what the numeric schemes know about an input, found once and
// shared, and the model from which they estimate sizes without encoding.
package intstats

import (
	"math"
	"math/bits"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/kernel/lanes"
	"github.com/vortex/vortex/internal/support/quirk"
	"github.com/vortex/vortex/plugins/internal/deliver"
	"github.com/vortex/vortex/registry"
)

// Stats describes an array of primitives. Floats count as the unsigned integers with
// their bits. Values are words: their bits, extended with zeros.
type Stats struct {
	Array array.Fixed
	// Least is the least value, and Span what the greatest is above it.
	Least, Span uint64
	// Runs counts the stretches of equal values, whether or not they are null.
	Runs int
	// ValiditySize is about what the validity takes once it is compressed.
	ValiditySize int

	width int
	// A key is a value with flip toggled, so that keys order as the values do.
	flip, mask uint64
	blocks     []keyRange
	// patchless forbids patches under a base, which early releases would misread.
	patchless bool

	sample     []uint64
	frame      *Frame
	pieces     []Piece
	piecesSize int
}

type keyRange struct{ lo, hi uint64 }

func (r keyRange) union(o keyRange) keyRange { return keyRange{min(r.lo, o.lo), max(r.hi, o.hi)} }

func (r keyRange) bits() int { return bits.Len64(r.hi - r.lo) }

// Of returns the statistics of an input of primitives.
func Of(in *registry.Input) *Stats {
	return registry.Memo(in, func() *Stats {
		s := New(in.Array.(array.Fixed))
		s.patchless = s.flip != 0 && quirk.SignedPatchesUnderBase.Affects(in.Target.OldestReader())
		return s
	})
}

// MustStayBits reports whether the input could be a validity that early releases have to
// take from, as they do for a dictionary's values. They can only if it is plain.
func MustStayBits(in *registry.Input) bool {
	return in.Array.DType().Equal(dtype.Bool()) && quirk.EncodedValidity.Affects(in.Target.OldestReader())
}

// New returns the statistics of primitives, of which there is at least one.
func New(a array.Fixed) *Stats {
	width := a.DType().Width()
	s := &Stats{Array: a, width: width, mask: math.MaxUint64 >> (64 - 8*width), ValiditySize: ValiditySize(a.Validity())}
	signed := a.DType().PType().IsSigned()
	if signed {
		s.flip = 1 << (8*width - 1)
	}
	s.blocks, s.Runs = make([]keyRange, Blocks(a.Len())), 1
	whole := keyRange{lo: math.MaxUint64}
	for i := range s.blocks {
		start, end := i*lanes.BlockLen*width, min(a.Len(), (i+1)*lanes.BlockLen)*width
		lo, hi, _ := array.Extremes(a.Data()[start:end], width, signed, array.Validity{})
		s.blocks[i] = keyRange{s.key(lo[0]), s.key(hi[0])}
		whole = whole.union(s.blocks[i])
		s.Runs += kernel.CountRuns(a.Data()[start:min(len(a.Data()), end+width)], width) - 1
	}
	s.Least, s.Span = s.key(whole.lo), whole.hi-whole.lo
	return s
}

// key turns a value into its key, and a key back into its value.
func (s *Stats) key(word uint64) uint64 { return word&s.mask ^ s.flip }

// Word returns value i.
func (s *Stats) Word(i int) uint64 { return deliver.Word(s.Array.Data(), s.width, i) }

// Bits returns how many bits tell the values apart.
func (s *Stats) Bits() int { return bits.Len64(s.Span) }

// sampleLen is enough to see a share of a few percent, which is what patches can take.
const sampleLen = 256

// distances returns, for rows from all through the array, what the value is above the least.
func (s *Stats) distances() []uint64 {
	if s.sample == nil {
		n := s.Array.Len()
		s.sample = make([]uint64, min(n, sampleLen))
		for i := range s.sample {
			s.sample[i] = (s.Word(SampleRow(i, len(s.sample), n)) - s.Least) & s.mask
		}
	}
	return s.sample
}

// SampleRow returns row i of a sample of count rows from n, at least as many. The
// rows are evenly spread, with a fixed jitter that keeps periodic data from hiding.
func SampleRow(i, count, n int) int {
	if count == n {
		return i
	}
	const golden = 0x9e3779b97f4a7c15
	start, end := uint64(i)*uint64(n)/uint64(count), uint64(i+1)*uint64(n)/uint64(count)
	jitter, _ := bits.Mul64(uint64(i*i+1)*golden, end-start)
	return int(start + jitter)
}

// Dominant returns a value that seems to fill more than half of the rows, if there is one.
func (s *Stats) Dominant() (word uint64, ok bool) {
	var leader uint64
	lead, count := 0, 0
	for _, d := range s.distances() {
		switch {
		case lead == 0:
			leader, lead = d, 1
		case d == leader:
			lead++
		default:
			lead--
		}
	}
	for _, d := range s.distances() {
		if d == leader {
			count++
		}
	}
	return (leader + s.Least) & s.mask, 2*count > len(s.distances())
}

// Step returns the greatest number that seems to divide every distance between values, or 1.
func (s *Stats) Step() uint64 {
	step := s.Span
	for _, d := range s.distances() {
		step = gcd(step, d)
		if step <= 1 {
			break
		}
	}
	return max(1, step)
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// Outside returns a bit for each value of a, set unless it is at most span above base,
// with wrapping. The caller may free the bitmap.
func Outside(x *array.Exec, a array.Fixed, base, span uint64) (array.Bitmap, error) {
	out, err := array.NewBitmap(x, a.Len())
	if err != nil {
		return out, err
	}
	switch a.DType().Width() {
	case 1:
		outside(out.Bytes(), a.Data(), uint8(base), uint8(span))
	case 2:
		outside(out.Bytes(), array.Values[uint16](a), uint16(base), uint16(span))
	case 4:
		outside(out.Bytes(), array.Values[uint32](a), uint32(base), uint32(span))
	default:
		outside(out.Bytes(), array.Values[uint64](a), base, span)
	}
	return out, nil
}

func outside[T kernel.Unsigned](dst []byte, values []T, base, span T) {
	switch lo, hi := base+span+1, base-1; {
	case span == ^T(0):
	case lo <= hi:
		kernel.InRange(dst, values, lo, hi)
	default:
		kernel.InRange(dst, values, base, base+span)
		words := kernel.Cast[uint64](dst)
		for i := range words {
			words[i] = ^words[i]
		}
		for i := 8 * len(words); i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
}
