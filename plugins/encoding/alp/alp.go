// Package alp stores floats that were once decimals as integers: adaptive lossless
// floating-point compression, by Afroozeh, Kuffó and Boncz.
//
//	vortex.alp
//	  metadata  1: the exponent e; 2: the exponent f; 3: patches
//	  children  signed integers of the floats' width, which hold the validity;
//	            those of the patches, if any
//
// Integer i stands for (i × 10^f) × 10^-e, rounded to the float's type at each step.
// Values that do not come back bit for bit are patches.
package alp

import (
	"sync/atomic"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/internal/deliver"
	"github.com/vortex/vortex/plugins/toolkit"
	"github.com/vortex/vortex/registry"
)

const (
	id       format.WireID  = "vortex.alp"
	encoding array.Encoding = "alp"
)

// Plugin returns the reader, the writer and the scheme "alp".
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    "alp",
		Readers: []registry.Reader{{ID: id, Read: read}},
		Writers: []registry.Writer{registry.WriterOf(encoding, id, write)},
		Schemes: []registry.Scheme{{Name: "alp", IDs: []format.WireID{id}, Accepts: accepts, Estimate: estimate, Encode: encode}},
	}
}

type alp struct {
	array.Base
	exponents
	integers array.Array
	patches  *toolkit.Patches
	last     atomic.Pointer[translation]
}

func accepts(dt dtype.DType) bool { return dt.IsFloat() && dt.Width() >= 4 }

func integerType(dt dtype.DType) dtype.DType {
	if dt.Width() == 4 {
		return dtype.I32.DType().WithNullable(dt.Nullable())
	}
	return dtype.I64.DType().WithNullable(dt.Nullable())
}

func read(_ *array.Exec, n *wire.Node) (array.Array, error) {
	m := n.Fields()
	a := &alp{Base: array.NewBase(n.DType, n.Len), exponents: exponents{m.Count(1), m.Count(2)}}
	n.RequireDType(accepts(n.DType), "neither f32 nor f64")
	n.Require(max(a.e, a.f) <= maxExponent(n.DType.Width()), "exponents %d and %d are too large for %s", a.e, a.f, n.DType)
	a.integers = n.Child(0, integerType(n.DType), n.Len)
	var next int
	a.patches, next = toolkit.ReadPatches(n, 3, 1, n.DType)
	n.Expect(0, next, next)
	return a, nil
}

func write(_ *array.Exec, a *alp) (*wire.Parts, error) {
	parts := &wire.Parts{Metadata: wire.Message{}.Count(1, a.e).Count(2, a.f), Children: wire.Children(a.integers)}
	a.patches.Write(parts, 3)
	return parts, nil
}

func (*alp) Encoding() array.Encoding { return encoding }

func (a *alp) Children() []array.Child {
	return a.patches.Children(array.Child{Name: "integers", Array: a.integers})
}

func (a *alp) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	return array.DecodeFixed(x, a, rows)
}

func (a *alp) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	return array.DecodeValidity(x, a.integers, rows)
}

func (a *alp) DecodeInto(x *array.Exec, rows array.Rows, sink array.Sink) (array.Validity, error) {
	if a.patches != nil && deliver.IsDense(rows) {
		return deliver.Dense(x, a, rows, sink)
	}
	exceptions, _, err := a.patches.Load(x, rows, 0)
	if err != nil {
		return array.Validity{}, err
	}
	defer exceptions.Free(x)
	width := a.DType().Width()
	return sink.Map(x, a.integers, rows, width, func(at int, dst, src []byte) error {
		if width == 4 {
			kernel.ALPDecode32(kernel.Cast[float32](dst), kernel.Cast[int32](src), float32(up[a.f]), down32[a.e])
		} else {
			kernel.ALPDecode64(kernel.Cast[float64](dst), kernel.Cast[int64](src), up[a.f], down[a.e])
		}
		exceptions.Apply(at, dst)
		return nil
	})
}
