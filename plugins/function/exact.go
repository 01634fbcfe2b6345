package function

import (
	"math/big"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
)

// term is integers or unscaled decimals, which are to be multiplied by a power of ten.
type term struct {
	array.Fixed
	factor *big.Int
	// reach is the greatest magnitude after that.
	reach *big.Int
}

func newTerm(x *array.Exec, a array.Array, shift int) (t term, err error) {
	if w, ok := a.(*array.Widen); ok {
		a = w.Child()
	}
	if t.Fixed, err = whole[array.Fixed](x, a); err != nil {
		return t, err
	}
	lo, hi, _ := array.Extremes(t.Data(), t.DType().Width(), t.signed(), array.Validity{})
	if lo.Neg().Cmp(hi) > 0 {
		hi = lo.Neg()
	}
	t.factor = powerOfTen(shift)
	t.reach = new(big.Int).Mul(hi.Big(), t.factor)
	return t, nil
}

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

func (t term) signed() bool { return !t.DType().IsInteger() || t.DType().PType().IsSigned() }

// words returns the values, if their reach is an int64.
func (t term) words(x *array.Exec) ([]int64, error) {
	width, factor := t.DType().Width(), t.factor.Int64()
	if width == 8 && factor == 1 {
		return array.Values[int64](t.Fixed), nil
	}
	words, err := array.Make[int64](x, t.Len())
	if err != nil {
		return nil, err
	}
	if width > 8 {
		kernel.Narrow(kernel.Bytes(words), 8, t.Data(), width)
	} else {
		kernel.Widen(kernel.Bytes(words), 8, t.Data(), width, t.signed())
	}
	for i := 0; factor != 1 && i < len(words); i++ {
		words[i] *= factor
	}
	return words, nil
}

func (t term) at(row int) *big.Int {
	width := t.DType().Width()
	v := scalar.Int256FromBytes(t.Data()[row*width:][:width])
	if !t.signed() {
		v = scalar.FromBits(t.DType(), v[0]).Int256()
	}
	value := v.Big()
	return value.Mul(value, t.factor)
}

var errDivisionByZero = format.Invalidf("division by zero")

// onExact works on integers and decimals, in machine words if no result can overflow those.
func (o operator) onExact(dt dtype.DType) evalFunc {
	return func(x *array.Exec, args []array.Array) (array.Array, error) {
		var terms [2]term
		for i, arg := range args {
			shift := dt.Scale() - arg.DType().Scale()
			if o == multiply {
				shift = 0
			}
			var err error
			if terms[i], err = newTerm(x, arg, shift); err != nil {
				return nil, err
			}
		}
		a, b := terms[0], terms[1]
		reach := new(big.Int).Add(a.reach, b.reach)
		if o == multiply {
			reach.Add(reach, new(big.Int).Mul(a.reach, b.reach))
		}
		if !reach.IsInt64() {
			return o.onBig(x, dt, a, b)
		}
		words, err := o.onWords(x, a, b)
		if err != nil {
			return nil, err
		}
		return fromWords(x, dt, words)
	}
}

func (o operator) onWords(x *array.Exec, left, right term) (array.Array, error) {
	a, err := left.words(x)
	if err != nil {
		return nil, err
	}
	b, err := right.words(x)
	switch {
	case err != nil:
		return nil, err
	case o != remainder:
		return combine(x, o, a, b)
	case slices.Contains(b, 0):
		return nil, errDivisionByZero
	}
	return numbers(x, len(a), func(i int) int64 { return a[i] % b[i] })
}

// fromWords returns canonical i64s as the integers, or the unscaled values, of dt.
func fromWords(x *array.Exec, dt dtype.DType, words array.Array) (array.Array, error) {
	if dt.IsInteger() {
		return compute.Cast(x, words, dt)
	}
	return array.NarrowDecimal(x, dt, words.(array.Fixed).Data(), 8, array.Validity{})
}

func (o operator) onBig(x *array.Exec, dt dtype.DType, left, right term) (array.Array, error) {
	return fromBig(x, dt, left.Len(), func(row int) (*big.Int, error) {
		switch a, b := left.at(row), right.at(row); {
		case o == add:
			return a.Add(a, b), nil
		case o == subtract:
			return a.Sub(a, b), nil
		case o == multiply:
			return a.Mul(a, b), nil
		case b.Sign() == 0:
			return nil, errDivisionByZero
		default:
			return a.Rem(a, b), nil
		}
	})
}

// fromBig returns n integers, or unscaled values, of dt.
func fromBig(x *array.Exec, dt dtype.DType, n int, value func(row int) (*big.Int, error)) (array.Array, error) {
	data, err := x.Alloc(n, dt.Width())
	if err != nil {
		return nil, err
	}
	least, greatest := scalar.Bounds(dt)
	for row := range n {
		exact, err := value(row)
		if err != nil {
			return nil, err
		}
		v, fits := scalar.Int256FromBig(exact)
		if !fits || v.Cmp(least) < 0 || v.Cmp(greatest) > 0 {
			return nil, format.Invalidf("a result overflows %s", dt)
		}
		v.AppendBytes(data[:row*dt.Width()], dt.Width())
	}
	return array.NewFixed(dt, data, array.Validity{})
}
