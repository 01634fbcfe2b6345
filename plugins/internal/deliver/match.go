package deliver

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/scalar"
)

// Bounded is an integer array that knows, from its structure alone, that no value
// is negative or above a ceiling.
type Bounded interface {
	Ceiling() (ceiling uint64, ok bool)
}

// MatchWithin implements [array.Matcher] for integers that all lie from least to
// greatest. It declines unless p gives one answer for that whole range.
func MatchWithin(x *array.Exec, a array.Array, rows array.Rows, p *array.Predicate, least, greatest scalar.Int256) (array.Bitmap, bool, error) {
	lo, hi, isInterval := p.IntRange(a.DType())
	if set, _ := p.Set(); len(set) > 0 {
		lo, hi = set[0].Int256(), set[len(set)-1].Int256()
	}
	switch {
	case hi.Cmp(least) < 0 || lo.Cmp(greatest) > 0:
	case isInterval && lo.Cmp(least) <= 0 && hi.Cmp(greatest) >= 0:
		p = p.Not()
	default:
		return array.Bitmap{}, false, nil
	}
	matches, err := compute.MatchNone(x, a, rows, p)
	return matches, true, err
}
