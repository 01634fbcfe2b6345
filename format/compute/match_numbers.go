package compute

import (
	"math"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
)

// A pieceTest writes a bit for each of a piece of values.
type pieceTest func(dst, values []byte)

// matchNumbers tests primitives and decimals a piece at a time, as they are decoded.
func matchNumbers(x *array.Exec, out array.Bitmap, a array.Array, rows array.Rows, p *array.Predicate) (array.Bitmap, error) {
	dt := a.DType()
	if lo, hi, ok := p.IntRange(dt); ok && !dt.IsFloat() {
		least, greatest := scalar.Bounds(dt)
		if none, all := lo.Cmp(hi) > 0, lo == least && hi == greatest; none || all {
			return matchUniform(x, a, rows, all != p.Negated())
		}
	}
	if _, _, isInterval := p.Interval(); dt.IsFloat() && (!isInterval || dt.PType() == dtype.F16) {
		return matchKeys(x, out, array.Select(a, rows), p)
	}
	test, invert := numberTest(dt, p)
	var spare [array.PieceLen / 8]byte
	v, err := array.DecodeInto(x, a, rows, array.Sink{Each: func(at int, values []byte) error {
		if at%8 == 0 {
			test(out.Bytes()[at/8:], values)
			return nil
		}
		test(spare[:], values)
		out.Copy(at, array.BitmapOf(spare[:], len(values)/dt.Width()))
		return nil
	}})
	if invert != p.Negated() {
		out = out.Not()
	}
	return v.Mask(out), err
}

// numberTest returns the test for p without its negation, or for the opposite of that.
func numberTest(dt dtype.DType, p *array.Predicate) (test pieceTest, invert bool) {
	lo, hi, isInterval := p.Interval()
	switch width := dt.Width(); {
	case dt.IsFloat() && isInterval && width == 4:
		return floatTest(lo, hi, math.Nextafter32)
	case dt.IsFloat() && isInterval && width == 8:
		return floatTest(lo, hi, math.Nextafter)
	case width == 1:
		return intTest[uint8](dt, p), false
	case width == 2:
		return intTest[uint16](dt, p), false
	case width == 4:
		return intTest[uint32](dt, p), false
	case width == 8:
		return intTest[uint64](dt, p), false
	}
	least, greatest, _ := p.IntRange(dt)
	set, _ := p.Set()
	return eachValue(dt.Width(), func(b []byte) bool {
		v := scalar.Int256FromBytes(b)
		if isInterval {
			return least.Cmp(v) <= 0 && v.Cmp(greatest) <= 0
		}
		_, found := slices.BinarySearchFunc(set, v, func(s scalar.Scalar, v scalar.Int256) int { return s.Int256().Cmp(v) })
		return found
	}), false
}

func eachValue(width int, test func(value []byte) bool) pieceTest {
	return func(dst, values []byte) {
		out := array.BitmapOf(dst, len(values)/width)
		for i := range out.Len() {
			out.Set(i, test(values[i*width:][:width]))
		}
	}
}

// intTest works on the bits as T, whether or not dt is signed.
func intTest[T kernel.Unsigned](dt dtype.DType, p *array.Predicate) pieceTest {
	if lo, hi, ok := p.IntRange(dt); ok {
		return rangeTest(T(lo[0]), T(hi[0]))
	}
	least, greatest := scalar.Bounds(dt)
	set, _ := p.Set()
	var members []T
	for _, s := range set {
		if v := s.Int256(); least.Cmp(v) <= 0 && v.Cmp(greatest) <= 0 {
			members = append(members, T(v[0]))
		}
	}
	slices.Sort(members)
	const passesUpTo = 16 // a vector pass for each member beats a search for each value
	if len(members) > passesUpTo {
		return func(dst, values []byte) {
			out := array.BitmapOf(dst, len(values)/dt.Width())
			for i, v := range kernel.Cast[T](values) {
				_, found := slices.BinarySearch(members, v)
				out.Set(i, found)
			}
		}
	}
	var pass [array.PieceLen / 8]byte
	return func(dst, values []byte) {
		dst = dst[:(len(values)/dt.Width()+7)/8]
		clear(dst)
		for _, member := range members {
			kernel.InRange(pass[:], kernel.Cast[T](values), member, member)
			for i := range dst {
				dst[i] |= pass[i]
			}
		}
	}
}

// rangeTest tests the interval that runs up from lo to hi, wrapping if it spans zero as a signed one may.
func rangeTest[T kernel.Unsigned](lo, hi T) pieceTest {
	return func(dst, values []byte) {
		v := kernel.Cast[T](values)
		if lo <= hi {
			kernel.InRange(dst, v, lo, hi)
			return
		}
		kernel.InRange(dst, v, hi+1, lo-1)
		for i := range (len(v) + 7) / 8 {
			dst[i] = ^dst[i]
		}
	}
}

// floatTest turns bounds under which NaN is the greatest value into a closed range
// of numbers: the matches, or, if NaN matches, the values that do not.
func floatTest[T kernel.Float](lo, hi array.Bound, next func(x, toward T) T) (test pieceTest, invert bool) {
	inf := T(math.Inf(1))
	isNaN := func(b array.Bound) bool { return !b.Value.IsNull() && math.IsNaN(b.Value.Float()) }
	from, to, numbers := -inf, inf, !isNaN(lo)
	if !lo.Value.IsNull() && numbers {
		if from = T(lo.Value.Float()); lo.Open {
			from, numbers = next(from, inf), from != inf
		}
	}
	if !hi.Value.IsNull() && !isNaN(hi) {
		if to = T(hi.Value.Float()); hi.Open {
			to, numbers = next(to, -inf), numbers && to != -inf
		}
	}
	if invert = (hi.Value.IsNull() || isNaN(hi) && !hi.Open) && (!isNaN(lo) || !lo.Open); invert {
		if numbers {
			from, to, numbers = -inf, next(from, -inf), from != -inf
		} else {
			from, to, numbers = -inf, inf, true
		}
	}
	return func(dst, values []byte) {
		if v := kernel.Cast[T](values); numbers && from <= to {
			kernel.InRangeFloat(dst, v, from, to)
		} else {
			clear(dst[:(len(v)+7)/8])
		}
	}, invert
}
