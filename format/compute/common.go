package compute

import (
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// Unifier is an extension type that has finer and coarser forms, as times have units.
type Unifier interface {
	Caster
	// Unify returns the form that both it and other cast to exactly, if there is one.
	Unify(other dtype.DType) (dtype.DType, bool)
}

// Common returns the narrowest dtype that holds every value of both a and b, if there is one.
// It is nullable if either is. Nested types have one only if their members are the same.
//
// Integers and decimals widen to an integer or a decimal. Floats widen to a float, and so do
// integers that have no more digits than it. Extension types go by their [Unifier].
func Common(a, b dtype.DType) (dtype.DType, bool) {
	dt, ok := commonValues(a, b)
	return dt.WithNullable(a.Nullable() || b.Nullable()), ok
}

func commonValues(a, b dtype.DType) (dtype.DType, bool) {
	switch {
	case a.Kind() == dtype.KindNull:
		return b, true
	case b.Kind() == dtype.KindNull || a.SameValues(b):
		return a, true
	case a.Width() > 0 && b.Width() > 0:
		return commonNumber(a, b)
	}
	if u, ok := a.Ext().(Unifier); ok {
		return u.Unify(b)
	}
	return a, false
}

func commonNumber(a, b dtype.DType) (dtype.DType, bool) {
	switch {
	case a.IsFloat() && b.IsFloat():
		return max(a.PType(), b.PType()).DType(), true
	case b.IsFloat():
		return commonNumber(b, a)
	case a.IsFloat() && b.IsInteger() && b.Width() < 8:
		// A float holds every integer of half its width.
		return max(a.PType(), dtype.F16+(b.PType().Unsigned()-dtype.U8)).DType(), true
	case a.IsFloat():
		return a, false
	case a.IsInteger() && b.IsInteger():
		p, q := min(a.PType(), b.PType()), max(a.PType(), b.PType())
		if p.IsSigned() == q.IsSigned() {
			return q.DType(), true
		}
		if p != dtype.U64 {
			return max(q, (p + 1).Signed()).DType(), true
		}
	}
	scale := max(a.Scale(), b.Scale())
	dt, err := dtype.Decimal(max(wholeDigits(a), wholeDigits(b))+scale, scale)
	return dt, err == nil
}

// wholeDigits returns the most digits before the point in an integer or a decimal.
func wholeDigits(dt dtype.DType) int {
	_, greatest := scalar.Bounds(dt)
	return greatest.Digits() - dt.Scale()
}
