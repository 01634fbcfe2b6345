// Package decimal reads and writes plain decimals, and the [array.Widen] encoding.
//
//	vortex.decimal
//	metadata  1: the stored width, from 0 for i8 to 5 for i256
//	buffer    the unscaled values
//	children  the validity, if there are nulls
//
//	vortex.widen (edition preview2026.11.0)
//	metadata  1: the child's primitive type, or 2: the child's precision
//	children  the narrow array
//
// A vortex.decimal node may have any width, whatever its precision. One at the
// canonical width is read as it is, without a look at the values. Any other goes
// through [array.NarrowDecimal].
package decimal

import (
	"math/bits"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/encoding/internal/unfetched"
	"github.com/vortex/vortex/registry"
)

const (
	decimalID format.WireID = "vortex.decimal"
	widenID   format.WireID = "vortex.widen"
)

// Plugin returns the readers of both IDs, the writers of canonical decimals and of
// vortex.widen, and the scheme "narrow_decimal". Register [WidenPlugin] after it.
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:    "decimal",
		Readers: []registry.Reader{{ID: decimalID, Read: readDecimal}, {ID: widenID, Read: readWiden}},
		Writers: []registry.Writer{registry.WriterOf("decimal", decimalID, writeDecimal), registry.WriterOf("widen", widenID, writeWiden)},
		Schemes: []registry.Scheme{narrowScheme()},
	}
}

func readDecimal(x *array.Exec, n *wire.Node) (array.Array, error) {
	const widest = 5
	n.Expect(1, 0, 1)
	n.RequireDType(n.DType.Kind() == dtype.KindDecimal, "not a decimal")
	code := n.Fields().Uint(1)
	n.Require(code <= widest, "unknown decimal width %d", code)
	width := 1 << min(code, widest)
	dt := n.DType
	return unfetched.Read(x, n, width, func(x *array.Exec, data []byte, v array.Validity) (array.Array, error) {
		if width == dt.Width() {
			return array.NewFixed(dt, data, v)
		}
		return array.NarrowDecimal(x, dt, data, width, v)
	})
}

func writeDecimal(_ *array.Exec, a *array.Decimal) (*wire.Parts, error) {
	width := a.DType().Width()
	return &wire.Parts{
		Metadata: wire.Message{}.Count(1, bits.TrailingZeros(uint(width))),
		Buffers:  []wire.Buffer{{Bytes: a.Data(), Align: min(width, 16)}},
		Children: wire.Children(a.Validity().AsArray()),
	}, nil
}

func narrowScheme() registry.Scheme {
	narrow := func(x *array.Exec, in *registry.Input) (array.Array, error) {
		a, err := Prepare(x, in.Array)
		if _, narrower := a.(*array.Widen); !narrower {
			return nil, err
		}
		return a, nil
	}
	return registry.Scheme{
		Name:    "narrow_decimal",
		IDs:     []format.WireID{decimalID},
		Accepts: func(dt dtype.DType) bool { return dt.Kind() == dtype.KindDecimal },
		Encode:  narrow,
		Estimate: func(_ *array.Exec, in *registry.Input) (int, error) {
			a := in.Array.(array.Fixed)
			lo, hi, _ := array.Extremes(a.Data(), a.DType().Width(), true, array.Validity{})
			dt, err := dtype.Decimal(max(1, a.DType().Scale(), lo.Digits(), hi.Digits()), a.DType().Scale())
			return 2*wire.NodeOverhead + a.Len()*dt.Width(), err
		},
	}
}
