package datetimeparts

import (
	"errors"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/support/quirk"
	"github.com/vortex/vortex/plugins/internal/intstats"
	"github.com/vortex/vortex/plugins/toolkit"
	"github.com/vortex/vortex/registry"
)

func storage(x *array.Exec, in *registry.Input) (array.Fixed, error) {
	stored := in.Array.(*array.Wrapper).Storage()
	return array.As[array.Fixed](x, stored, array.All(stored))
}

// estimate looks further only if the fractions of a second are coarse, or lie close together.
// Otherwise the parts take more bits than the whole.
func estimate(x *array.Exec, in *registry.Input) (int, error) {
	values, err := storage(x, in)
	if err != nil {
		return registry.Skip, err
	}
	ticks := ticksInSecond(in.Array.DType())
	grain, least, most := min(ticks, 1000), ticks, -ticks
	all, probes, fine := array.Values[int64](values), min(values.Len(), 64), 0
	for i := range probes {
		if row := toolkit.SampleRow(i, probes, len(all)); values.Validity().IsValid(row) && all[row]%grain != 0 {
			fine, least, most = fine+1, min(least, all[row]%ticks), max(most, all[row]%ticks)
		}
	}
	if fine > probes/4 && most-least > ticks/8 {
		return registry.Skip, nil
	}
	return registry.Sample, nil
}

func encode(x *array.Exec, in *registry.Input) (array.Array, error) {
	values, err := storage(x, in)
	if err != nil {
		return nil, err
	}
	dt, n, v := in.Array.DType(), values.Len(), values.Validity()
	all, err := array.Make[int32](x, 3*n)
	if err != nil {
		return nil, err
	}
	days, seconds, fractions := all[:n], all[n:2*n], all[2*n:]
	if !split(days, seconds, fractions, array.Values[int64](values), v, ticksInSecond(dt)) {
		return nil, nil
	}
	if least, _ := kernel.MinMax(seconds); least < 0 && quirk.NegativeSeconds.Affects(in.Target.OldestReader()) {
		return nil, nil
	}
	var parts [3]array.Array
	var errs [3]error
	parts[0], errs[0] = intstats.NarrowSigned(x, kernel.Bytes(days), 4, dt.Nullable(), v)
	parts[1], errs[1] = intstats.NarrowSigned(x, kernel.Bytes(seconds), 4, false, array.Validity{})
	parts[2], errs[2] = intstats.NarrowSigned(x, kernel.Bytes(fractions), 4, false, array.Validity{})
	return newTimestamps(dt, n, parts[0], parts[1], parts[2]), errors.Join(errs[:]...)
}

// split fills the parts, and reports whether the days fit. A null repeats its neighbour.
func split(days, seconds, fractions []int32, values []int64, v array.Validity, ticks int64) bool {
	var value int64
	if first := v.Bits().Next(0, true); first < len(values) {
		value = values[first]
	}
	for row := range values {
		if v.IsValid(row) {
			value = values[row]
		}
		whole := wholeSeconds(value, ticks)
		day := whole / secondsInDay
		if day != int64(int32(day)) {
			return false
		}
		days[row], seconds[row], fractions[row] = int32(day), int32(whole-day*secondsInDay), int32(value-whole*ticks)
	}
	return true
}

// wholeSeconds divides by constants, which compile to multiplications.
func wholeSeconds(value, ticks int64) int64 {
	switch ticks {
	case 1e9:
		return value / 1e9
	case 1e6:
		return value / 1e6
	case 1e3:
		return value / 1e3
	default:
		return value
	}
}
