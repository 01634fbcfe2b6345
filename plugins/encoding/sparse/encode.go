package sparse

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/support/quirk"
	"github.com/vortex/vortex/plugins/internal/intstats"
	"github.com/vortex/vortex/plugins/internal/positions"
	"github.com/vortex/vortex/plugins/toolkit"
	"github.com/vortex/vortex/registry"
)

// plan is a fill value, and the rows that differ from it.
type plan struct {
	fill   scalar.Scalar
	others array.Bitmap
	err    error
}

// choose returns the plan of the commonest value, or nil if none is common enough.
func choose(x *array.Exec, in *registry.Input) *plan {
	return registry.Memo(in, func() *plan {
		dt, n := in.Array.DType(), in.Array.Len()
		v := in.Array.(interface{ Validity() array.Validity }).Validity()
		if dt.IsBytes() && quirk.SparseText.Affects(in.Target.OldestReader()) {
			return nil
		}
		if v.NullCount() > n/2 {
			return &plan{fill: scalar.Null(dt), others: v.Bits()}
		}
		var p plan
		switch a := in.Array.(type) {
		case *array.Bool:
			common := 2*v.Mask(a.Bits()).Count() > n-v.NullCount()
			p.others = a.Bits()
			if common {
				p.others = a.Bits().Not()
			}
			p.fill, p.err = scalar.Bool(common).As(dt)
		case array.Fixed:
			word, ok := toolkit.StatsOf(in).Dominant()
			if !ok {
				// Even a minority of nulls may take more room as values than the rest do as positions.
				if v.NullCount()*dt.Width() > 2*n {
					return &plan{fill: scalar.Null(dt), others: v.Bits()}
				}
				return nil
			}
			p.fill = scalar.FromBits(dt, word)
			p.others, p.err = intstats.Outside(x, a, word, 0)
		default:
			return nil
		}
		if p.err == nil && !v.AllValid() {
			p.others = p.others.Or(v.Bits().Not())
		}
		return &p
	})
}

func estimate(x *array.Exec, in *registry.Input) (int, error) {
	p := choose(x, in)
	if p == nil || intstats.MustStayBits(in) {
		return registry.Skip, nil
	}
	if p.err != nil {
		return registry.Skip, p.err
	}
	count := p.others.Count()
	size := toolkit.LeafSize + 12 + toolkit.IndexSize(count, in.Array.Len())
	switch a := in.Array.(type) {
	case *array.Bool:
		size += toolkit.LeafSize
		if !a.Validity().AllValid() {
			size += count / 4
		}
	case array.Fixed:
		stats := toolkit.StatsOf(in)
		size += stats.ValuesSize(count)
		if !p.fill.IsNull() {
			size += min(stats.ValiditySize, toolkit.LeafSize+count/8)
		}
	default:
		// Text is left to the text schemes until nulls outweigh what those spend on them.
		if count > in.Array.Len()/8 {
			return registry.Skip, nil
		}
		return registry.Sample, nil
	}
	// Patches are slower to decode than packed values, so they have to be clearly smaller.
	return size + size/8, nil
}

func encode(x *array.Exec, in *registry.Input) (array.Array, error) {
	p := choose(x, in)
	if p == nil {
		return nil, nil
	}
	if p.err != nil {
		return nil, p.err
	}
	patched, err := positions.Ones(x, p.others)
	if err != nil {
		return nil, err
	}
	if len(patched) == 0 {
		patched = []uint32{0} // Rust Vortex needs a patch
	}
	values, err := compute.Take(x, in.Array, array.FromSlice(patched))
	if err != nil {
		return nil, err
	}
	a := &sparse{Base: array.NewBase(in.Array.DType(), in.Array.Len()), fill: p.fill}
	a.patches, err = toolkit.NewPatches(x, a.Len(), patched, values)
	return a, err
}
