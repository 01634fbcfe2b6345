package runend

import (
	"math"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/internal/deliver"
)

func (a *runEnd) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	dt := a.DType()
	if dt.Width() > 0 {
		return array.DecodeFixed(x, a, rows)
	}
	if rows.Len() == 0 {
		return builder.New(x, dt).Finish()
	}
	r, err := a.locate(x, rows)
	if err != nil {
		return nil, err
	}
	defer r.free(x)
	values, err := array.Canonicalize(x, a.values, r.which)
	if err != nil {
		return nil, err
	}
	switch values := values.(type) {
	case *array.Bool:
		return expandBools(x, r, values)
	case *array.Bytes:
		return expandBytes(x, r, values)
	default:
		return expandNested(x, r, values)
	}
}

func expandBools(x *array.Exec, r runs, values *array.Bool) (array.Array, error) {
	set, err := r.expandBits(x, values.Bits())
	if err != nil {
		return nil, err
	}
	v, err := r.expandValidity(x, values.Validity())
	if err != nil {
		return nil, err
	}
	return array.NewBool(values.DType(), set, v)
}

func expandBytes(x *array.Exec, r runs, values *array.Bytes) (array.Array, error) {
	views, err := r.expand(x, values.Views(), array.ViewLen)
	if err != nil {
		return nil, err
	}
	v, err := r.expandValidity(x, values.Validity())
	if err != nil {
		return nil, err
	}
	return array.TrustedBytes(values.DType(), views, values.Buffers(), v)
}

func expandNested(x *array.Exec, r runs, values array.Array) (array.Array, error) {
	numbers, err := x.Alloc(values.Len(), 4)
	if err != nil {
		return nil, err
	}
	kernel.Ramp(numbers, 4, 0, 1)
	picks, err := r.expand(x, numbers, 4)
	if err != nil {
		return nil, err
	}
	return compute.Take(x, values, array.FromSlice(kernel.Cast[uint32](picks)))
}

func (a *runEnd) DecodeInto(x *array.Exec, rows array.Rows, sink array.Sink) (array.Validity, error) {
	if deliver.IsDense(rows) {
		return deliver.Dense(x, a, rows, sink)
	}
	r, err := a.locate(x, rows)
	if err != nil {
		return array.Validity{}, err
	}
	defer r.free(x)
	values, v, err := deliver.Values(x, a.values, r.which, sink.Add)
	if err != nil {
		return v, err
	}
	defer x.Free(values)
	sink.Add = 0
	if err := r.stream(x, values, a.DType().Width(), sink); err != nil {
		return v, err
	}
	return r.expandValidity(x, v)
}

func (a *runEnd) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	if rows.Len() == 0 {
		return array.Validity{}, nil
	}
	r, err := a.locate(x, rows)
	if err != nil {
		return array.Validity{}, err
	}
	defer r.free(x)
	v, err := array.DecodeValidity(x, a.values, r.which)
	if err != nil {
		return v, err
	}
	return r.expandValidity(x, v)
}

// Match tests each run once. It leaves dense rows of numbers to the vector kernels.
func (a *runEnd) Match(x *array.Exec, rows array.Rows, p *array.Predicate) (array.Bitmap, bool, error) {
	if rows.Len() == 0 || a.DType().Width() > 0 && deliver.IsDense(rows) {
		return array.Bitmap{}, false, nil
	}
	r, err := a.locate(x, rows)
	if err != nil {
		return array.Bitmap{}, true, err
	}
	defer r.free(x)
	matches, err := compute.Match(x, a.values, r.which, p)
	if err == nil {
		matches, err = r.expandBits(x, matches)
	}
	return matches, true, err
}

func (a *runEnd) MinMax(x *array.Exec) (lo, hi scalar.Scalar, ok bool, err error) {
	if a.Len() == 0 || uint64(a.Len()) > math.MaxUint32 {
		return lo, hi, false, nil
	}
	r, err := a.locate(x, array.All(a))
	if err != nil {
		return lo, hi, true, err
	}
	defer r.free(x)
	lo, hi, err = compute.MinMax(x, array.Select(a.values, r.which))
	return lo, hi, true, err
}
