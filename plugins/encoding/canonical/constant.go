package canonical

import (
	"bytes"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/registry"
)

func readConstant(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(1, 0, 0)
	return builder.NewConstant(n.Scalar(n.Buffer(0), n.DType), n.Len), nil
}

func writeConstant(_ *array.Exec, a *builder.Constant) (*wire.Parts, error) {
	if !wire.CanEncodeScalar(a.DType()) {
		return nil, nil
	}
	return &wire.Parts{Buffers: []wire.Buffer{{Bytes: wire.EncodeScalar(a.Value())}}}, nil
}

func constantScheme() registry.Scheme {
	return registry.Scheme{
		Name: "constant",
		IDs:  []format.WireID{constantID},
		Accepts: func(dt dtype.DType) bool {
			return dt.Width() > 0 || dt.IsBytes() || dt.Kind() == dtype.KindBool
		},
		Estimate: func(_ *array.Exec, in *registry.Input) (int, error) {
			if !isConstant(in) {
				return registry.Skip, nil
			}
			return wire.NodeOverhead, nil
		},
		Encode: func(x *array.Exec, in *registry.Input) (array.Array, error) {
			if !isConstant(in) {
				return nil, nil
			}
			value, err := array.ScalarAt(x, in.Array, 0)
			return builder.NewConstant(value, in.Array.Len()), err
		},
	}
}

// isConstant reports whether the rows are all null, or all the same bits.
func isConstant(in *registry.Input) bool {
	type constant bool
	return bool(registry.Memo(in, func() constant {
		n := in.Array.Len()
		if v := in.Array.(interface{ Validity() array.Validity }).Validity(); !v.AllValid() {
			return v.NullCount() == n
		}
		switch a := in.Array.(type) {
		case *array.Bool:
			return a.Bits().Next(0, !a.Bits().Get(0)) == n
		case array.Fixed:
			data, width := a.Data(), a.DType().Width()
			return constant(bytes.Equal(data[width:], data[:len(data)-width]))
		case *array.Bytes:
			for i := 1; i < n; i++ {
				if !bytes.Equal(a.At(i), a.At(0)) {
					return false
				}
			}
		}
		return true
	}))
}
