package frame

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/plugins/encoding/bitpacked"
	"github.com/vortex/vortex/plugins/internal/intstats"
	"github.com/vortex/vortex/registry"
)

// maskedID carries the nulls of all the pieces at once.
const maskedID format.WireID = "vortex.masked"

func canCut(in *registry.Input) bool {
	return intstats.Of(in).Array.Validity().AllValid() || in.Target.Permits(maskedID)
}

func estimatePieces(x *array.Exec, in *registry.Input) (int, error) {
	stats := intstats.Of(in)
	pieces, size := stats.Pieces()
	if len(pieces) < 2 || !canCut(in) {
		return registry.Skip, nil
	}
	// Pieces are slower to read than one frame, so they have to be clearly smaller.
	if whole, err := stats.Frame(x); err != nil || size+size/32 > whole.Size {
		return registry.Skip, err
	}
	return size, nil
}

func encodePieces(x *array.Exec, in *registry.Input) (array.Array, error) {
	if !canCut(in) {
		return nil, nil
	}
	stats := intstats.Of(in)
	dt, v := in.Array.DType(), stats.Array.Validity()
	if !v.AllValid() {
		dt = dt.AsNonNullable()
	}
	pieces, _ := stats.Pieces()
	if len(pieces) == 0 {
		pieces = []intstats.Piece{{End: in.Array.Len(), Frame: stats.FullFrame(), Loose: stats.Bits() == 8*dt.Width()}}
	}
	chunks, start := make([]array.Array, len(pieces)), 0
	for i, piece := range pieces {
		values, err := array.NewFixed(dt, stats.Array.Data()[start*dt.Width():piece.End*dt.Width()], array.Validity{})
		if err != nil {
			return nil, err
		}
		if chunks[i], err = encodePiece(x, values, piece); err != nil {
			return nil, err
		}
		start = piece.End
	}
	whole, err := builder.NewChunked(dt, chunks...)
	if err != nil || v.AllValid() {
		return whole, err
	}
	return array.NewMasked(whole, v.AsArray())
}

func encodePiece(x *array.Exec, values array.Fixed, piece intstats.Piece) (array.Array, error) {
	switch {
	case piece.Bits == 0:
		return builder.NewConstant(scalar.FromBits(values.DType(), piece.Base), values.Len()), nil
	case piece.Loose:
		return values, nil
	case piece.Base == 0:
		return bitpacked.Pack(x, values, 0, piece.Bits)
	}
	return pack(x, values, piece.Base, piece.Bits)
}
