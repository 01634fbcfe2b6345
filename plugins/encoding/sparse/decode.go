package sparse

import (
	"bytes"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/internal/deliver"
	"github.com/vortex/vortex/plugins/toolkit"
)

func (a *sparse) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	if a.DType().Width() > 0 {
		return array.DecodeFixed(x, a, rows)
	}
	chosen, err := a.patches.Choose(x, rows)
	if err != nil {
		return nil, err
	}
	defer chosen.Free(x)
	switch {
	case chosen.Len() == 0:
		return builder.NewConstant(a.fill, rows.Len()).Decode(x, array.Range(0, rows.Len()))
	case a.DType().Kind() == dtype.KindBool:
		return a.decodeBools(x, rows.Len(), &chosen)
	default:
		return a.decodeByTaking(x, rows.Len(), &chosen)
	}
}

func (a *sparse) decodeBools(x *array.Exec, n int, chosen *toolkit.ChosenPatches) (array.Array, error) {
	values, err := array.As[*array.Bool](x, a.patches.Values(), chosen.Rows)
	if err != nil {
		return nil, err
	}
	set, err := spread(x, n, !a.fill.IsNull() && a.fill.Bool(), chosen, values.Bits())
	if err != nil {
		return nil, err
	}
	v, err := a.validity(x, n, chosen, values.Validity())
	if err != nil {
		return nil, err
	}
	return array.NewBool(a.DType(), set, v)
}

// decodeByTaking joins the patches and one copy of the fill, and takes each row from
// that. However the patches are scattered, a child then has two chunks.
func (a *sparse) decodeByTaking(x *array.Exec, n int, chosen *toolkit.ChosenPatches) (array.Array, error) {
	picks, err := array.Make[uint64](x, n)
	if err != nil {
		return nil, err
	}
	kernel.Ramp(kernel.Bytes(picks), 8, uint64(chosen.Len()), 0)
	for i := range chosen.Len() {
		picks[chosen.Rank(i)] = uint64(i)
	}
	joined, err := builder.Concat(x, a.DType(), array.Select(a.patches.Values(), chosen.Rows), builder.NewConstant(a.fill, 1))
	if err != nil {
		return nil, err
	}
	return compute.Take(x, joined, array.FromSlice(picks))
}

// spread returns n bits that are fill, except that each chosen patch has its bit of each.
func spread(x *array.Exec, n int, fill bool, chosen *toolkit.ChosenPatches, each array.Bitmap) (array.Bitmap, error) {
	out, err := array.NewBitmap(x, n)
	if err != nil {
		return out, err
	}
	if fill {
		out.Fill(0, n, true)
	}
	chosen.ApplyBits(out, each)
	return out, nil
}

// validity returns that of n rows, given that of the patches on them.
func (a *sparse) validity(x *array.Exec, n int, chosen *toolkit.ChosenPatches, each array.Validity) (array.Validity, error) {
	patched := each.Bits()
	if each.AllValid() {
		if !a.fill.IsNull() {
			return each, nil
		}
		patched = array.BitmapOf(bytes.Repeat([]byte{0xff}, chosen.Len()/8+1), chosen.Len())
	}
	valid, err := spread(x, n, !a.fill.IsNull(), chosen, patched)
	if err != nil {
		return array.Validity{}, err
	}
	return array.ValidWhere(valid), nil
}

func (a *sparse) DecodeInto(x *array.Exec, rows array.Rows, sink array.Sink) (array.Validity, error) {
	if deliver.IsDense(rows) {
		return deliver.Dense(x, a, rows, sink)
	}
	chosen, v, err := a.patches.Load(x, rows, sink.Add)
	if err != nil {
		return v, err
	}
	defer chosen.Free(x)
	fill := a.fill.AppendFixed(nil)
	if sink.Add != 0 {
		kernel.Add(fill, fill, len(fill), sink.Add)
		sink.Add = 0
	}
	err = sink.Fill(x, rows.Len(), len(fill), func(at int, dst []byte) error {
		kernel.Fill(dst, fill)
		chosen.Apply(at, dst)
		return nil
	})
	if err != nil {
		return v, err
	}
	return a.validity(x, rows.Len(), &chosen, v)
}

func (a *sparse) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	chosen, err := a.patches.Choose(x, rows)
	if err != nil {
		return array.Validity{}, err
	}
	defer chosen.Free(x)
	v, err := array.DecodeValidity(x, a.patches.Values(), chosen.Rows)
	if err != nil {
		return v, err
	}
	return a.validity(x, rows.Len(), &chosen, v)
}

// Match tests the fill once. It leaves dense rows of numbers to the vector kernels.
func (a *sparse) Match(x *array.Exec, rows array.Rows, p *array.Predicate) (array.Bitmap, bool, error) {
	if a.DType().Width() > 0 && deliver.IsDense(rows) {
		return array.Bitmap{}, false, nil
	}
	chosen, err := a.patches.Choose(x, rows)
	if err != nil {
		return array.Bitmap{}, true, err
	}
	defer chosen.Free(x)
	matches, err := compute.Match(x, a.patches.Values(), chosen.Rows, p)
	if err == nil {
		matches, err = spread(x, rows.Len(), p.Test(a.fill), &chosen, matches)
	}
	return matches, true, err
}
