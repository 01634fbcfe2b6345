package array

import (
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/support/like"
)

// Predicate is a test of one value against constants: an interval, a set or a LIKE
// pattern, possibly negated. A null satisfies no predicate, negated or not.
//
// Values compare as in [scalar.Compare]. Constants have the dtype of the array
// that is tested, except that integers and decimals compare by their (unscaled)
// value whatever their width, so a predicate passes unchanged to a narrower child.
//
// A Predicate is immutable, and a scan passes the same pointer for every batch:
// a [Matcher] may key a cache on it.
type Predicate struct {
	negated bool
	lo, hi  Bound
	set     []scalar.Scalar
	isSet   bool
	pattern *like.Pattern
}

// Bound is one end of an interval. The zero value is no bound at all.
type Bound struct {
	Value scalar.Scalar
	// Open leaves the value itself out.
	Open bool
}

// Between returns the test for values from lo to hi.
func Between(lo, hi Bound) *Predicate { return &Predicate{lo: lo, hi: hi} }

// In returns the test for equality with any of values, which have one dtype. Nulls are ignored.
func In(values ...scalar.Scalar) *Predicate {
	set := slices.DeleteFunc(slices.Clone(values), scalar.Scalar.IsNull)
	slices.SortFunc(set, scalar.CompareStorage)
	set = slices.CompactFunc(set, func(a, b scalar.Scalar) bool { return scalar.CompareStorage(a, b) == 0 })
	if len(set) == 1 {
		return Between(Bound{Value: set[0]}, Bound{Value: set[0]})
	}
	return &Predicate{set: set, isSet: true}
}

// Like returns the test of text against a SQL pattern: % is any run of characters,
// _ is any one, and a backslash makes the next one literal.
func Like(pattern string) (*Predicate, error) {
	compiled, err := like.Compile(pattern)
	if err != nil {
		return nil, format.Invalidf("pattern %.40q: %w", pattern, err)
	}
	return &Predicate{pattern: compiled}, nil
}

// Not returns the test that the other values satisfy.
func (p *Predicate) Not() *Predicate {
	negated := *p
	negated.negated = !p.negated
	return &negated
}

// Negated reports whether the test is the opposite of what the other accessors describe.
func (p *Predicate) Negated() bool { return p.negated }

// Interval returns the bounds, if the test is an interval.
func (p *Predicate) Interval() (lo, hi Bound, ok bool) {
	return p.lo, p.hi, !p.isSet && p.pattern == nil
}

// Equals returns the one value, if the test is an interval that holds no other.
func (p *Predicate) Equals() (scalar.Scalar, bool) {
	return p.lo.Value, !p.lo.Value.IsNull() && !p.lo.Open && !p.hi.Open && scalar.CompareStorage(p.lo.Value, p.hi.Value) == 0
}

// IntRange returns, if the test is an interval, its closed bounds within the range
// of dt, an integer or decimal type. If no value of dt is inside, lo is above hi.
func (p *Predicate) IntRange(dt dtype.DType) (lo, hi scalar.Int256, ok bool) {
	lo, hi = scalar.Bounds(dt)
	if v := p.lo.closed(1); !p.lo.Value.IsNull() && v.Cmp(lo) > 0 {
		lo = v
	}
	if v := p.hi.closed(-1); !p.hi.Value.IsNull() && v.Cmp(hi) < 0 {
		hi = v
	}
	return lo, hi, !p.isSet && p.pattern == nil
}

func (b Bound) closed(inward int64) scalar.Int256 {
	if b.Open {
		return b.Value.Int256().Add(scalar.Int256Of(inward))
	}
	return b.Value.Int256()
}

// Set returns the distinct values in order, if the test is a set. Do not modify the slice.
func (p *Predicate) Set() ([]scalar.Scalar, bool) { return p.set, p.isSet }

// Prefix returns the text that all matches of a pattern start with, and whether
// the pattern asks for no more than that.
func (p *Predicate) Prefix() (prefix string, only bool) {
	if p.pattern == nil {
		return "", false
	}
	return p.pattern.Prefix()
}

// Substring returns the text, if the test is a pattern of the form %text%.
func (p *Predicate) Substring() (string, bool) {
	if p.pattern == nil {
		return "", false
	}
	return p.pattern.Substring()
}

// Literals returns, if the test is a pattern, the runs of text between its wildcards. A match
// contains them all, in that order. Do not modify the slice.
func (p *Predicate) Literals() ([]string, bool) {
	if p.pattern == nil {
		return nil, false
	}
	return p.pattern.Literals(), true
}

// Test reports whether one value satisfies p.
func (p *Predicate) Test(v scalar.Scalar) bool {
	switch {
	case v.IsNull():
		return false
	case p.pattern != nil:
		return p.pattern.Match([]byte(v.Text())) != p.negated
	case p.isSet:
		_, found := slices.BinarySearchFunc(p.set, v, scalar.CompareStorage)
		return found != p.negated
	}
	inside := (p.lo.Value.IsNull() || p.lo.admits(scalar.CompareStorage(v, p.lo.Value))) &&
		(p.hi.Value.IsNull() || p.hi.admits(scalar.CompareStorage(p.hi.Value, v)))
	return inside != p.negated
}

// TestBytes is [Predicate.Test] for a text or binary value that is not null.
func (p *Predicate) TestBytes(v []byte) bool {
	switch {
	case p.pattern != nil:
		return p.pattern.Match(v) != p.negated
	case p.isSet:
		_, found := slices.BinarySearchFunc(p.set, v, func(s scalar.Scalar, v []byte) int { return compareText(s.Text(), v) })
		return found != p.negated
	}
	inside := (p.lo.Value.IsNull() || p.lo.admits(-compareText(p.lo.Value.Text(), v))) &&
		(p.hi.Value.IsNull() || p.hi.admits(compareText(p.hi.Value.Text(), v)))
	return inside != p.negated
}

// admits takes a comparison that is positive on the inner side of the bound.
func (b Bound) admits(order int) bool { return order > 0 || order == 0 && !b.Open }

func compareText(s string, b []byte) int {
	switch {
	case s == string(b):
		return 0
	case s < string(b):
		return -1
	}
	return 1
}
