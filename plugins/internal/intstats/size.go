package intstats

import (
	"crypto/subtle"
	"math"
	"math/bits"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel/lanes"
)

// LeafSize is what a node with one buffer takes besides the buffer.
const LeafSize = wire.NodeOverhead + 16

// Blocks returns the number of FastLanes blocks that hold n values.
func Blocks(n int) int { return (n + lanes.BlockLen - 1) / lanes.BlockLen }

// PackedSize returns about what n integers of the given width take when they span
// so many bits: packed in whole blocks, or plain if that is less.
func PackedSize(n, bits, width int) int {
	return LeafSize + min(n*width, Blocks(n)*lanes.BlockBytes(bits))
}

// IndexSize returns about what count increasing positions among n rows take.
func IndexSize(count, n int) int {
	all := bits.Len(uint(n))
	size := PackedSize(count, all, 1<<bits.Len(uint(max(0, all-1)/8)))
	if blocks := Blocks(count); blocks > 1 {
		// Each piece spans only its share of the rows, and has two nodes.
		size = min(size, blocks*(lanes.BlockBytes(bits.Len(uint(n/blocks)))+2*pieceSize))
	}
	return size
}

// Changes returns a bit for each of b but the last, set where the next one differs.
func Changes(b array.Bitmap) array.Bitmap {
	changes := b.Slice(1, b.Len()).Clone()
	subtle.XORBytes(changes.Bytes(), changes.Bytes(), b.Bytes())
	return changes
}

// ValiditySize returns about what v takes in its best form: bits, runs or positions.
func ValiditySize(v array.Validity) int {
	if v.AllValid() {
		return 0
	}
	n := v.Bits().Len()
	entries := min(v.NullCount(), n-v.NullCount(), Changes(v.Bits()).Count())
	return LeafSize + min(n/8, LeafSize+IndexSize(entries, n))
}

// RunsSize returns about what the values take as runs: the ends, and one value for each.
func (s *Stats) RunsSize() int {
	n, runs := s.Array.Len(), s.Runs
	if v := s.Array.Validity(); !v.AllValid() {
		// A null repeats the value before it, so it starts a run that is not yet counted.
		runs = min(n, runs+(Changes(v.Bits()).Count()+1)/2)
	}
	ends, values := IndexSize(runs, n), s.ValuesSize(runs)
	if !s.Array.Validity().AllValid() {
		return wire.NodeOverhead + ends + values + min(s.ValiditySize, LeafSize+runs/8)
	}
	if runs > 2 && runs <= n/2 {
		first := s.runEnd(0)
		if length := s.runEnd(first) - first; (n-first+length-1)/length == runs-1 {
			ends = LeafSize
		}
		if step := (s.Word(first) - s.Word(0)) & s.mask; step*uint64(runs-1) == s.Span {
			values = LeafSize
		}
	}
	return wire.NodeOverhead + ends + values
}

func (s *Stats) runEnd(start int) int {
	end, word := start+1, s.Word(start)
	for end < s.Array.Len() && s.Word(end) == word {
		end++
	}
	return end
}

// ValuesSize returns about what count of the values take, drawn in order from all through the array.
func (s *Stats) ValuesSize(count int) int {
	if !s.Array.DType().IsInteger() {
		return LeafSize + count*s.width
	}
	size := PackedSize(count, s.Bits(), s.width)
	if blocks := Blocks(count); blocks > 1 {
		// A block of those values spans several of ours.
		pieces := 0
		for i := range blocks {
			r := keyRange{lo: math.MaxUint64}
			for _, block := range s.blocks[i*len(s.blocks)/blocks : (i+1)*len(s.blocks)/blocks] {
				r = r.union(block)
			}
			pieces += lanes.BlockBytes(r.bits()) + 2*pieceSize
		}
		size = min(size, pieces)
	}
	return size
}

// BestSize returns about what the integers take under the best of the usual schemes.
func (s *Stats) BestSize(x *array.Exec) (int, error) {
	whole, err := s.Frame(x)
	size := min(whole.Size, s.RunsSize(), LeafSize+len(s.Array.Data())+s.ValiditySize)
	if pieces, piecesSize := s.Pieces(); len(pieces) > 1 {
		size = min(size, piecesSize)
	}
	return size, err
}
