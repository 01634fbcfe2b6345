package decimalparts

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/internal/deliver"
)

// extends reports whether each value is just its top part, extended to the canonical width.
func (a *parts) extends() bool {
	return len(a.lower) == 0 && a.top.DType().Width() <= a.DType().Width()
}

// Decode keeps a narrow top part narrow, under an [array.Widen].
func (a *parts) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	if len(a.lower) > 0 {
		return a.assemble(x, rows)
	}
	top, err := array.As[array.Fixed](x, a.top, rows)
	if err != nil {
		return nil, err
	}
	if width := top.DType().Width(); width != a.DType().Width() {
		return array.NarrowDecimal(x, a.DType(), top.Data(), width, top.Validity())
	}
	return array.NewFixed(a.DType(), top.Data(), top.Validity())
}

// assemble joins the parts as 64-bit words, lowest first.
func (a *parts) assemble(x *array.Exec, rows array.Rows) (array.Array, error) {
	stride := 2 // words in a value
	if len(a.lower) > 1 {
		stride = 4
	}
	data, err := x.Alloc(rows.Len(), 8*stride)
	if err != nil {
		return nil, err
	}
	out := kernel.Cast[uint64](data)
	top, v, err := deliver.Words(x, a.top, rows)
	if err != nil {
		return nil, err
	}
	for i, word := range top {
		// Only three parts leave a word above the top one; otherwise the sign is overwritten.
		out[(i+1)*stride-1] = uint64(int64(word) >> 63)
		out[i*stride+len(a.lower)] = word
	}
	x.Free(kernel.Bytes(top))
	for place, part := range a.lower {
		words, _, err := deliver.Words(x, part, rows)
		if err != nil {
			return nil, err
		}
		for i, word := range words {
			out[i*stride+len(a.lower)-1-place] = word
		}
		x.Free(kernel.Bytes(words))
	}
	return array.NewDecimal(x, a.DType(), data, 8*stride, v)
}

func (a *parts) DecodeInto(x *array.Exec, rows array.Rows, sink array.Sink) (array.Validity, error) {
	return a.deliver(x, rows, sink, a.DType().Width())
}

func (a *parts) DecodeWide(x *array.Exec, rows array.Rows, dst []byte, width int) (array.Validity, error) {
	return a.deliver(x, rows, array.Sink{Dst: dst}, width)
}

func (a *parts) deliver(x *array.Exec, rows array.Rows, sink array.Sink, width int) (array.Validity, error) {
	if a.extends() {
		return deliver.Widened(x, a.top, rows, sink, width)
	}
	decoded, err := a.Decode(x, rows)
	if err != nil {
		return array.Validity{}, err
	}
	if width != a.DType().Width() {
		return array.DecodeWide(x, decoded, array.All(decoded), sink.Dst, width)
	}
	return array.DecodeInto(x, decoded, array.All(decoded), sink)
}

func (a *parts) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	return array.DecodeValidity(x, a.top, rows)
}

func (a *parts) Match(x *array.Exec, rows array.Rows, p *array.Predicate) (array.Bitmap, bool, error) {
	if !a.extends() {
		return array.Bitmap{}, false, nil
	}
	matches, err := compute.Match(x, a.top, rows, p)
	return matches, true, err
}

func (a *parts) MinMax(x *array.Exec) (lo, hi scalar.Scalar, ok bool, err error) {
	if len(a.lower) > 0 {
		return lo, hi, false, nil
	}
	if lo, hi, err = compute.MinMax(x, a.top); err != nil || lo.IsNull() {
		return scalar.Null(a.DType()), scalar.Null(a.DType()), true, err
	}
	if lo, err = scalar.Exact(a.DType(), lo.Int256()); err == nil {
		hi, err = scalar.Exact(a.DType(), hi.Int256())
	}
	return lo, hi, true, err
}
