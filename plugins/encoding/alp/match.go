package alp

import (
	"math"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/plugins/internal/deliver"
)

// Match tests the integers against the interval of those that decode into p's.
func (a *alp) Match(x *array.Exec, rows array.Rows, p *array.Predicate) (array.Bitmap, bool, error) {
	translated := a.translate(p)
	if translated == nil || a.patches != nil && deliver.IsDense(rows) {
		return array.Bitmap{}, false, nil
	}
	matches, err := compute.Match(x, a.integers, rows, translated)
	if err != nil {
		return matches, true, err
	}
	exceptions, err := a.patches.Choose(x, rows)
	if err != nil || exceptions.Len() == 0 {
		return matches, true, err
	}
	defer exceptions.Free(x)
	each, err := compute.Match(x, a.patches.Values(), exceptions.Rows, p)
	if err != nil {
		return matches, true, err
	}
	matches = matches.Clone()
	exceptions.ApplyBits(matches, each)
	v, err := a.DecodeValidity(x, rows)
	return v.Mask(matches), true, err
}

// translation remembers the last predicate, as a scan passes the same one for every batch.
type translation struct{ from, to *array.Predicate }

// translate returns the test of the integers, or nil if p is not an interval of numbers.
func (a *alp) translate(p *array.Predicate) *array.Predicate {
	if last := a.last.Load(); last != nil && last.from == p {
		return last.to
	}
	lo, hi, ok := p.Interval()
	if !ok || isNaN(lo) || isNaN(hi) {
		return nil
	}
	var from, to array.Bound
	if !lo.Value.IsNull() {
		first, found := a.firstAbove(lo.Value.Float(), !lo.Open)
		from = array.Bound{Value: first, Open: !found}
	}
	if !hi.Value.IsNull() {
		first, found := a.firstAbove(hi.Value.Float(), hi.Open)
		to = array.Bound{Value: first, Open: found}
	}
	translated := array.Between(from, to)
	if p.Negated() {
		translated = translated.Not()
	}
	a.last.Store(&translation{p, translated})
	return translated
}

func isNaN(b array.Bound) bool { return !b.Value.IsNull() && math.IsNaN(b.Value.Float()) }

// firstAbove returns the least integer that decodes above limit, or to it if orEqual.
// Decoding keeps order, so it can bisect. If there is none it returns the greatest.
func (a *alp) firstAbove(limit float64, orEqual bool) (first scalar.Scalar, found bool) {
	dt := a.integers.DType()
	narrow, wide := scaleOf[float32](a.exponents), scaleOf[float64](a.exponents)
	above := func(i int64) bool {
		v := wide.decode(i)
		if dt.Width() == 4 {
			v = float64(narrow.decode(i))
		}
		return v > limit || orEqual && v == limit
	}
	hi := int64(math.MaxInt64) >> (64 - 8*dt.Width())
	for lo := ^hi; lo < hi; {
		if middle := lo + int64(uint64(hi-lo)/2); above(middle) {
			hi = middle
		} else {
			lo = middle + 1
		}
	}
	return scalar.FromBits(dt, uint64(hi)), above(hi)
}
