package runend

import (
	"crypto/subtle"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/internal/intstats"
	"github.com/vortex/vortex/plugins/internal/positions"
	"github.com/vortex/vortex/plugins/toolkit"
	"github.com/vortex/vortex/registry"
)

func estimate(_ *array.Exec, in *registry.Input) (int, error) {
	n := in.Array.Len()
	var size int
	if a, ok := in.Array.(*array.Bool); ok {
		if intstats.MustStayBits(in) {
			return registry.Skip, nil
		}
		count := boolChanges(a).Count() + 1
		size = wire.NodeOverhead + toolkit.IndexSize(count, n) + toolkit.LeafSize + count/8 +
			min(toolkit.ValiditySize(a.Validity()), toolkit.LeafSize+count/8)
	} else if stats := toolkit.StatsOf(in); stats.Runs <= n*3/4 {
		size = stats.RunsSize()
	} else {
		return registry.Skip, nil
	}
	// Runs are slower to decode than packed values, so they have to be clearly smaller.
	return size + size/8, nil
}

func encode(x *array.Exec, in *registry.Input) (array.Array, error) {
	n := in.Array.Len()
	var changes array.Bitmap
	if a, ok := in.Array.(*array.Bool); ok {
		changes = boolChanges(a)
	} else {
		changes = numberChanges(in.Array.(array.Fixed))
	}
	inner, err := positions.Ones(x, changes)
	if err != nil {
		return nil, err
	}
	ends, err := array.Make[uint32](x, len(inner)+1)
	if err != nil {
		return nil, err
	}
	ends[copy(ends, inner)] = uint32(n - 1)
	values, err := compute.Take(x, in.Array, array.FromSlice(ends))
	if err != nil {
		return nil, err
	}
	kernel.Add(kernel.Bytes(ends), kernel.Bytes(ends), 4, 1)
	evenOut(ends)
	index, err := positions.NewIndex(x, ends)
	return &runEnd{Base: array.NewBase(in.Array.DType(), n), ends: index, values: values}, err
}

// evenOut extends a last run that was cut short, if the ends then form a sequence.
func evenOut(ends []uint32) {
	last := len(ends) - 1
	if last < 2 {
		return
	}
	length := ends[1] - ends[0]
	for i := 2; i < last; i++ {
		if ends[i]-ends[i-1] != length {
			return
		}
	}
	ends[last] = max(ends[last], ends[last-1]+length)
}

// boolChanges returns a bit for each row but the last, set where a run ends.
func boolChanges(a *array.Bool) array.Bitmap {
	return withNulls(intstats.Changes(a.Validity().Mask(a.Bits())), a.Validity())
}

// numberChanges is boolChanges for primitives, which it compares by their bits.
func numberChanges(a array.Fixed) array.Bitmap {
	changes := array.BitmapOf(make([]byte, (a.Len()+7)/8), a.Len()-1)
	switch a.DType().Width() {
	case 1:
		markChanges(changes.Bytes(), a.Data())
	case 2:
		markChanges(changes.Bytes(), array.Values[uint16](a))
	case 4:
		markChanges(changes.Bytes(), array.Values[uint32](a))
	default:
		markChanges(changes.Bytes(), array.Values[uint64](a))
	}
	return withNulls(changes, a.Validity())
}

func markChanges[T kernel.Unsigned](dst []byte, values []T) {
	differences := make([]T, min(len(values), array.PieceLen))
	for at := 0; at < len(values)-1; at += array.PieceLen {
		piece := differences[:min(array.PieceLen, len(values)-1-at)]
		subtle.XORBytes(kernel.Bytes(piece), kernel.Bytes(values[at:][:len(piece)]), kernel.Bytes(values[at+1:]))
		kernel.InRange(dst[at/8:], piece, 1, ^T(0))
	}
}

func withNulls(changes array.Bitmap, v array.Validity) array.Bitmap {
	if v.AllValid() {
		return changes
	}
	return changes.Or(intstats.Changes(v.Bits()))
}
