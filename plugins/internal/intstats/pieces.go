package intstats

import (
	"math"
	"slices"

	"github.com/vortex/vortex/internal/kernel/lanes"
)

// Piece is a stretch of whole blocks with a frame of its own, and no patches.
type Piece struct {
	Frame
	// End is the row after its last.
	End int
	// Loose says that packing does not pay, as in a last block that is mostly padding.
	Loose bool
}

const (
	// pieceSize is the two nodes of a piece, and its offset.
	pieceSize = 112
	// maxPieceBlocks bounds the search. At this length the nodes hardly count.
	maxPieceBlocks = 32
)

// pieceCost is what a further piece has to save. Reading its nodes takes longer than
// unpacking several blocks, which counts most in the long arrays of large files.
func (s *Stats) pieceCost() int { return pieceSize * min(8, 2+len(s.blocks)/8) }

// Pieces returns the cheapest way to cut the integers into frames, and about what
// that takes. It returns none if the values do not drift.
func (s *Stats) Pieces() ([]Piece, int) {
	if s.piecesSize == 0 {
		s.piecesSize = math.MaxInt
		if s.drifts() {
			s.cut()
		}
	}
	return s.pieces, s.piecesSize
}

// drifts reports whether a frame for each block would save anything, were frames free.
func (s *Stats) drifts() bool {
	size := 0
	for i, block := range s.blocks {
		size += s.piece(block, i, i+1).Size
	}
	whole := len(s.blocks) * lanes.BlockBytes(s.Bits())
	return len(s.blocks) > 1 && size+whole/32+s.pieceCost() < whole
}

// piece returns the blocks from first up to end as one piece, with the size of its values alone.
func (s *Stats) piece(r keyRange, first, end int) Piece {
	p := Piece{End: min(s.Array.Len(), end*lanes.BlockLen)}
	n := p.End - first*lanes.BlockLen
	p.Frame = s.cover(r, n)
	p.Size = (end - first) * lanes.BlockBytes(p.Bits)
	if n*s.width <= p.Size {
		p.Size, p.Loose = n*s.width, true
	}
	return p
}

// cut finds, for each number of leading blocks, the last piece of their cheapest cut.
func (s *Stats) cut() {
	type prefix struct {
		size, first int
		last        keyRange
	}
	best, cost := make([]prefix, len(s.blocks)+1), s.pieceCost()
	for end := 1; end < len(best); end++ {
		best[end].size = math.MaxInt
		r, rows := s.blocks[end-1], min(s.Array.Len(), end*lanes.BlockLen)
		for first := end - 1; first >= max(0, end-maxPieceBlocks); first-- {
			r = r.union(s.blocks[first])
			values := min((end-first)*lanes.BlockBytes(r.bits()), (rows-first*lanes.BlockLen)*s.width)
			if size := best[first].size + cost + values; size <= best[end].size {
				best[end] = prefix{size, first, r}
			}
		}
	}
	for end := len(s.blocks); end > 0; end = best[end].first {
		s.pieces = append(s.pieces, s.piece(best[end].last, best[end].first, end))
	}
	slices.Reverse(s.pieces)
	s.piecesSize = best[len(s.blocks)].size - len(s.pieces)*(cost-pieceSize) + 2*LeafSize + s.ValiditySize
}
