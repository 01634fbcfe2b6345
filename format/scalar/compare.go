package scalar

import (
	"cmp"
	"hash/maphash"
	"math"
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
)

// Identical reports whether two scalars have the same dtype, nullability aside,
// and the same representation. Floats match by their bits, and extension values
// by their storage whatever the type claims. It is the relation for map keys,
// tests and compression; filters use [Compare].
func (s Scalar) Identical(o Scalar) bool {
	return s.dt.SameValues(o.dt) && s.valid == o.valid && s.word == o.word && s.data == o.data &&
		slices.EqualFunc(s.items, o.items, Scalar.Identical)
}

// Hash returns a hash that agrees with [Scalar.Identical].
func (s Scalar) Hash(seed maphash.Seed) uint64 {
	type key struct {
		valid bool
		word  Int256
		data  string
	}
	sum := maphash.Comparable(seed, key{s.valid, s.word, s.data})
	for _, item := range s.items {
		sum = maphash.Comparable(seed, [2]uint64{sum, item.Hash(seed)})
	}
	return sum
}

// Compare returns -1, 0 or +1 as a is below, equal to or above b. Both have the
// same [dtype.DType.Ordered] dtype, nullability aside.
//
// NaN equals itself and is above every number, -0.0 equals 0.0, text orders by
// its bytes, and a null is above every value.
func Compare(a, b Scalar) (int, error) {
	if !a.dt.SameValues(b.dt) {
		return 0, format.Invalidf("cannot compare %s with %s", a.dt, b.dt)
	}
	if !a.dt.Ordered() {
		return 0, format.Invalidf("%s has no order", a.dt)
	}
	return CompareStorage(a, b), nil
}

// CompareStorage is [Compare] for callers that have checked the dtypes. It orders
// extension values by their storage, whatever the type claims.
func CompareStorage(a, b Scalar) int {
	switch {
	case !a.valid || !b.valid:
		return cmp.Compare(rank(!a.valid), rank(!b.valid))
	case a.dt.HasStorage():
		return CompareStorage(a.Storage(), b.Storage())
	case a.dt.IsFloat():
		x, y := a.Float(), b.Float()
		return cmp.Or(cmp.Compare(rank(math.IsNaN(x)), rank(math.IsNaN(y))), cmp.Compare(x, y))
	case a.dt.IsBytes() || isPacked(a.dt):
		return strings.Compare(a.data, b.data)
	case a.dt.Width() > 0 || a.dt.Kind() == dtype.KindBool:
		return a.word.Cmp(b.word)
	default:
		return slices.CompareFunc(a.items, b.items, CompareStorage)
	}
}

func rank(above bool) int {
	if above {
		return 1
	}
	return 0
}
