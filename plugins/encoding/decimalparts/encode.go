package decimalparts

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/internal/intstats"
	"github.com/vortex/vortex/plugins/toolkit"
	"github.com/vortex/vortex/registry"
)

// narrowed is the input as one integer for each value, or nil if 64 bits are too few.
type narrowed struct {
	top array.Fixed
	err error
}

func narrow(x *array.Exec, in *registry.Input) narrowed {
	return registry.Memo(in, func() (n narrowed) {
		a := in.Array.(array.Fixed)
		n.top, n.err = intstats.NarrowSigned(x, a.Data(), a.DType().Width(), a.DType().Nullable(), a.Validity())
		return n
	})
}

func permitsWide(in *registry.Input) bool { return in.Target != nil && in.Target.Permits(wideID) }

func estimate(x *array.Exec, in *registry.Input) (int, error) {
	switch n := narrow(x, in); {
	case n.top != nil:
		size, err := toolkit.BestSize(x, n.top)
		return wire.NodeOverhead + size, err
	case n.err == nil && permitsWide(in):
		return registry.Sample, nil
	default:
		return registry.Skip, n.err
	}
}

func encode(x *array.Exec, in *registry.Input) (array.Array, error) {
	switch n := narrow(x, in); {
	case n.top != nil:
		return &parts{Base: array.NewBase(in.Array.DType(), in.Array.Len()), top: n.top}, nil
	case n.err == nil && permitsWide(in):
		return split(x, in.Array.(array.Fixed))
	default:
		return nil, n.err
	}
}

// split cuts each value into all its 64-bit words.
func split(x *array.Exec, values array.Fixed) (array.Array, error) {
	dt, words := values.DType(), kernel.Cast[uint64](values.Data())
	a, stride := &parts{Base: array.NewBase(dt, values.Len())}, dt.Width()/8
	for place := stride - 1; place >= 0; place-- {
		part, err := array.Make[uint64](x, values.Len())
		if err != nil {
			return nil, err
		}
		for i := range part {
			part[i] = words[i*stride+place]
		}
		if a.top != nil {
			a.lower = append(a.lower, array.FromSlice(part))
		} else if a.top, err = intstats.NarrowSigned(x, kernel.Bytes(part), 8, dt.Nullable(), values.Validity()); err != nil {
			return nil, err
		}
	}
	return a, nil
}
