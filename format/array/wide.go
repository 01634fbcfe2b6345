package array

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
)

// WideDecoder is a decimal array that can deliver values wider than its canonical
// ones without making those first, as a dictionary can by widening only its values.
type WideDecoder interface {
	Array
	// DecodeWide fills dst with the chosen rows, sign-extended to width bytes each,
	// and returns their validity. The values of null rows are arbitrary.
	DecodeWide(x *Exec, rows Rows, dst []byte, width int) (Validity, error)
}

// DecodeWide fills dst with the chosen rows of a decimal array as integers of the
// given width, a power of two from the canonical width to 32, and returns their validity.
func DecodeWide(x *Exec, a Array, rows Rows, dst []byte, width int) (Validity, error) {
	if err := enter(x, a, rows); err != nil {
		return Validity{}, err
	}
	from := a.DType().Width()
	if a.DType().Kind() != dtype.KindDecimal || width < from || width > 32 || width&(width-1) != 0 || len(dst)/width < rows.count {
		return Validity{}, format.Invalidf("%d bytes cannot take %d values of %s at width %d", len(dst), rows.count, a.DType(), width)
	}
	switch a := a.(type) {
	case *Selection:
		return DecodeWide(x, a.child, a.rows.Pick(rows), dst, width)
	case *Widen:
		return DecodeWide(x, a.child, rows, dst, width)
	case WideDecoder:
		if rows.count > 0 {
			v, err := a.DecodeWide(x, rows, dst, width)
			return v, format.Stored(err)
		}
	}
	if from == width {
		return DecodeInto(x, a, rows, Sink{Dst: dst})
	}
	return Sink{Dst: dst}.Map(x, a, rows, width, func(_ int, dst, src []byte) error {
		kernel.Widen(dst, width, src, from, true)
		return nil
	})
}
