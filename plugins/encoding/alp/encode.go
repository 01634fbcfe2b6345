package alp

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/internal/positions"
	"github.com/vortex/vortex/plugins/toolkit"
	"github.com/vortex/vortex/registry"
)

// choice is a pair of exponents with what it made of a sample.
type choice struct {
	exponents
	// bits is the sample's size, and misses the values in it that would be patches.
	bits, misses, sampled int
}

func choose(in *registry.Input) choice {
	return registry.Memo(in, func() choice {
		a := in.Array.(array.Fixed)
		if a.DType().Width() == 4 {
			return search(array.Values[float32](a), 10)
		}
		return search(array.Values[float64](a), 18)
	})
}

// search tries every pair of exponents below limit on a few values, and the best few on more.
func search[F kernel.Float](values []F, limit int) choice {
	const few, more, finalists = 24, 384, 8
	sample := draw(values, few)
	choices := make([]choice, 0, limit*(limit+1)/2)
	for digits := range limit {
		perfect := 0
		for e := limit - 1; e >= digits; e-- {
			c := measure(sample, exponents{e, e - digits})
			choices = append(choices, c)
			if c.misses == 0 {
				perfect++
			}
		}
		// Further digits only widen the integers, unless the few missed a rarer kind of value.
		if perfect > 0 {
			break
		}
	}
	byBits := func(a, b choice) int { return cmp.Compare(a.bits, b.bits) }
	slices.SortStableFunc(choices, byBits)
	sample = draw(values, more)
	best := measure(sample, choices[0].exponents)
	for _, c := range choices[1:min(finalists, len(choices))] {
		if best.misses == 0 || best.misses > best.sampled*3/4 {
			break
		}
		best = slices.MinFunc([]choice{best, measure(sample, c.exponents)}, byBits)
	}
	// Those rarer values show as misses here.
	for again := best.misses > 0; again; {
		again = false
		digits := best.e - best.f + 1
		for e := limit - 1; e >= digits && best.misses > best.sampled/32; e-- {
			if c := measure(sample, exponents{e, e - digits}); c.bits < best.bits {
				best, again = c, true
			}
		}
	}
	return best
}

func draw[F kernel.Float](values []F, count int) []F {
	sample := make([]F, min(count, len(values)))
	for i := range sample {
		sample[i] = values[toolkit.SampleRow(i, len(sample), len(values))]
	}
	return sample
}

func measure[F kernel.Float](sample []F, p exponents) choice {
	c, s := choice{exponents: p, sampled: len(sample)}, scaleOf[F](p)
	lo, hi := int64(math.MaxInt64), int64(math.MinInt64)
	for _, v := range sample {
		if i, ok := s.encode(v); ok {
			lo, hi = min(lo, i), max(hi, i)
		} else {
			c.misses++
		}
	}
	const positionBits = 16
	c.bits = c.misses * (8*int(unsafe.Sizeof(F(0))) + positionBits)
	if lo < hi {
		c.bits += len(sample) * bits.Len64(uint64(hi-lo))
	}
	return c
}

func estimate(_ *array.Exec, in *registry.Input) (int, error) {
	c := choose(in)
	if c.misses > c.sampled*3/4 {
		return registry.Skip, nil
	}
	size := int(int64(c.bits) * int64(in.Array.Len()) / int64(8*c.sampled))
	return size + 2*toolkit.LeafSize + toolkit.ValiditySize(in.Array.(array.Fixed).Validity()), nil
}

func encode(x *array.Exec, in *registry.Input) (array.Array, error) {
	values, dt, p := in.Array.(array.Fixed), in.Array.DType(), choose(in).exponents
	data, err := x.Alloc(values.Len(), dt.Width())
	if err != nil {
		return nil, err
	}
	var missed []uint32
	if dt.Width() == 4 {
		missed = convert(kernel.Cast[int32](data), array.Values[float32](values), p)
	} else {
		missed = convert(kernel.Cast[int64](data), array.Values[float64](values), p)
	}
	missed = slices.DeleteFunc(missed, func(row uint32) bool { return !values.Validity().IsValid(int(row)) })
	a := &alp{Base: array.NewBase(dt, values.Len()), exponents: p}
	if a.integers, err = array.NewFixed(integerType(dt), data, values.Validity()); err != nil {
		return nil, err
	}
	exceptions, err := positions.Pick(x, values, missed, 0)
	if err != nil {
		return nil, err
	}
	a.patches, err = toolkit.NewPatches(x, a.Len(), missed, exceptions)
	return a, err
}

// convert encodes values, and returns the rows that it could not. Those repeat a
// neighbour, which widens no range and breaks no run.
func convert[I int32 | int64, F kernel.Float](dst []I, values []F, p exponents) (missed []uint32) {
	s, dst := scaleOf[F](p), dst[:len(values)]
	var previous I
	for _, v := range values {
		if i, ok := s.encode(v); ok {
			previous = I(i)
			break
		}
	}
	for row, v := range values {
		if i, ok := s.encode(v); ok {
			previous = I(i)
		} else {
			missed = append(missed, uint32(row))
		}
		dst[row] = previous
	}
	return missed
}
