package rle

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/kernel/lanes"
	"github.com/vortex/vortex/plugins/internal/deliver"
	"github.com/vortex/vortex/plugins/internal/intstats"
)

func (a *rle) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	return array.DecodeFixed(x, a, rows)
}

func (a *rle) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	if rows.Len() == 0 {
		return array.Validity{}, nil
	}
	return array.DecodeValidity(x, a.codes, rows.Shift(a.offset))
}

func (a *rle) loadBounds(x *array.Exec) ([]int, error) {
	starts, _, err := deliver.Words(x, a.starts, array.Range(0, intstats.Blocks(a.offset+a.Len())))
	if err != nil {
		return nil, err
	}
	if !kernel.Sorted(starts) || starts[len(starts)-1]-starts[0] > uint64(a.values.Len()) {
		return nil, format.Corruptf("blocks do not start in order within the %d values", a.values.Len())
	}
	bounds := make([]int, 0, len(starts)+1)
	for _, start := range starts {
		bounds = append(bounds, int(start-starts[0]))
	}
	return append(bounds, a.values.Len()), nil
}

func (a *rle) DecodeInto(x *array.Exec, rows array.Rows, sink array.Sink) (array.Validity, error) {
	if deliver.IsDense(rows) {
		return deliver.Dense(x, a, rows, sink)
	}
	bounds, err := a.bounds.Get(x, a.loadBounds)
	if err != nil {
		return array.Validity{}, err
	}
	rows = rows.Shift(a.offset)
	if !rows.IsRange() {
		return a.pick(x, rows, bounds, sink)
	}
	start, end := rows.Bounds()
	origin := bounds[start/lanes.BlockLen]
	values, _, err := deliver.Values(x, a.values, array.Range(origin, bounds[intstats.Blocks(end)]), sink.Add)
	if err != nil {
		return array.Validity{}, err
	}
	defer x.Free(values)
	v, err := array.DecodeValidity(x, a.codes, rows)
	if err != nil {
		return v, err
	}
	width, codeWidth := a.DType().Width(), a.codes.DType().Width()
	sink.Add = 0
	return sink.Map(x, a.codes, rows, width, func(at int, dst, codes []byte) error {
		for len(codes) > 0 {
			block := (start + at) / lanes.BlockLen
			n := min(len(codes)/codeWidth, (block+1)*lanes.BlockLen-start-at)
			table := values[(bounds[block]-origin)*width : (bounds[block+1]-origin)*width]
			if err := deliver.Lookup(dst[:n*width], table, width, codes[:n*codeWidth], codeWidth, v, at); err != nil {
				return err
			}
			at, dst, codes = at+n, dst[n*width:], codes[n*codeWidth:]
		}
		return nil
	})
}

// pick decodes only the values that a few rows refer to.
func (a *rle) pick(x *array.Exec, rows array.Rows, bounds []int, sink array.Sink) (array.Validity, error) {
	codes, v, err := deliver.Words(x, a.codes, rows)
	if err != nil {
		return v, err
	}
	i := 0
	for row := range rows.All() {
		start, end := bounds[row/lanes.BlockLen], bounds[row/lanes.BlockLen+1]
		if v.IsValid(i) && codes[i] >= uint64(end-start) {
			return v, format.Corruptf("code %d is past the %d values", codes[i], end-start)
		}
		codes[i] += uint64(start)
		i++
	}
	picks, err := array.NewFixed(dtype.U64.DType().AsNullable(), kernel.Bytes(codes), v)
	if err != nil {
		return v, err
	}
	values, err := compute.Take(x, a.values, picks)
	if err != nil {
		return v, err
	}
	return array.DecodeInto(x, values, array.All(values), sink)
}
