package bitpacked

import (
	"math/bits"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/kernel/lanes"
	"github.com/vortex/vortex/plugins/internal/intstats"
	"github.com/vortex/vortex/plugins/internal/positions"
	"github.com/vortex/vortex/plugins/toolkit"
	"github.com/vortex/vortex/registry"
)

// Pack returns the integers of a, each less base with wrapping, in the given number
// of bits. Differences that need more become patches. It is for schemes that know
// that their child should be bit-packed, and so spare the compressor the search.
//
// For Rust Vortex to filter the result correctly, no value may be below base.
func Pack(x *array.Exec, a array.Fixed, base uint64, bits int) (array.Array, error) {
	dt, data := a.DType(), a.Data()
	width := dt.Width()
	if !dt.IsInteger() || bits < 0 || bits > 8*width {
		return nil, format.Invalidf("cannot pack %s into %d bits", dt, bits)
	}
	blocks, err := x.Alloc(intstats.Blocks(a.Len()), lanes.BlockBytes(bits))
	if err != nil {
		return nil, err
	}
	whole := a.Len() / lanes.BlockLen
	lanes.Pack(blocks, data[:whole*lanes.BlockLen*width], width, bits, base)
	if tail := data[whole*lanes.BlockLen*width:]; len(tail) > 0 {
		padded, err := x.Alloc(lanes.BlockLen, width)
		if err != nil {
			return nil, err
		}
		defer x.Free(padded)
		kernel.Ramp(padded[copy(padded, tail):], width, base, 0)
		lanes.Pack(blocks[whole*lanes.BlockBytes(bits):], padded, width, bits, base)
	}
	out := &packed{Base: array.NewBase(dt, a.Len()), blocks: wire.RangedOf(blocks), bits: bits, valid: a.Validity().AsArray()}
	out.patches, err = outliers(x, a, base, bits)
	return out, err
}

func outliers(x *array.Exec, a array.Fixed, base uint64, bits int) (*toolkit.Patches, error) {
	outside, err := intstats.Outside(x, a, base, 1<<bits-1)
	if err != nil {
		return nil, err
	}
	defer x.Free(outside.Bytes())
	patched, err := positions.Ones(x, a.Validity().Mask(outside))
	if err != nil || len(patched) == 0 {
		return nil, err
	}
	values, err := positions.Pick(x, a, patched, base)
	if err != nil {
		return nil, err
	}
	return toolkit.NewPatches(x, a.Len(), patched, values)
}

func estimate(x *array.Exec, in *registry.Input) (int, error) {
	plan, err := intstats.Of(in).Frame(x)
	if err != nil || plan.Base != 0 {
		return registry.Skip, err
	}
	return plan.Size, nil
}

// encode declines negative values, which Rust Vortex does not expect even as patches.
func encode(x *array.Exec, in *registry.Input) (array.Array, error) {
	stats := intstats.Of(in)
	plan, err := stats.Frame(x)
	if err != nil || stats.HasNegative() {
		return nil, err
	}
	if plan.Base != 0 {
		plan.Bits = bits.Len64(stats.Least + stats.Span)
	}
	// Rust Vortex never packs at the full width, so neither do we.
	return Pack(x, stats.Array, 0, min(plan.Bits, 8*in.Array.DType().Width()-1))
}
