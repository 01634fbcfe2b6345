package function

import (
	"cmp"
	"math"
	"math/big"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
)

// rounding is what round, floor and ceil differ in.
type rounding int

const (
	// toNearest takes a half away from zero.
	toNearest rounding = iota
	downward
	upward
)

func (r rounding) bind(args []expr.Argument) (expr.Kernel, error) {
	places := 0
	switch {
	case are(args, 1, isNumber):
	case r != toNearest:
		return refuse(args, "a number")
	case are(args, 2, isNumber) && args[1].DType.IsInteger() && isNatural(args[1]):
		places = int(min(uint64(args[1].Value.Int()), math.MaxInt16))
	default:
		return refuse(args, "a number, and maybe a constant count of places that is not negative")
	}
	dt, convert := args[0].DType, conversion(compute.Cast)
	var err error
	switch {
	case dt.IsFloat():
		dt, convert = floatType(dt), r.floats(places)
	case places < dt.Scale():
		dt, err = dtype.Decimal(dt.Precision(), places)
		convert = r.decimals
	}
	return expr.Kernel{Result: dt, Increasing: true, Eval: func(x *array.Exec, args []array.Array) (array.Array, error) {
		return convert(x, args[0], dt)
	}}, err
}

func (r rounding) floats(places int) conversion {
	factor := math.Pow10(places)
	round := [...]func(float64) float64{toNearest: math.Round, downward: math.Floor, upward: math.Ceil}[r]
	return func(x *array.Exec, a array.Array, to dtype.DType) (array.Array, error) {
		values, err := valuesAs[float64](x, a)
		if err != nil {
			return nil, err
		}
		at := func(row int) float64 {
			if rounded := round(values[row]*factor) / factor; !math.IsInf(rounded, 0) && !math.IsNaN(rounded) {
				return rounded
			}
			return values[row]
		}
		if to.PType() == dtype.F32 {
			return numbers(x, len(values), func(row int) float32 { return float32(at(row)) })
		}
		return numbers(x, len(values), at)
	}
}

// decimals drops the places that the dtype lacks.
func (r rounding) decimals(x *array.Exec, a array.Array, to dtype.DType) (array.Array, error) {
	t, err := newTerm(x, a, 0)
	if err != nil {
		return nil, err
	}
	divisor := powerOfTen(a.DType().Scale() - to.Scale())
	if !new(big.Int).Add(t.reach, divisor).IsInt64() {
		half := new(big.Int).Rsh(divisor, 1)
		return fromBig(x, to, a.Len(), func(row int) (*big.Int, error) {
			quotient, rest := new(big.Int).QuoRem(t.at(row), divisor, new(big.Int))
			return quotient.Add(quotient, big.NewInt(r.step(rest.Sign(), rest.CmpAbs(half) >= 0))), nil
		})
	}
	words, err := t.words(x)
	if err != nil {
		return nil, err
	}
	d := divisor.Int64()
	rounded, err := numbers(x, len(words), func(row int) int64 {
		rest := words[row] % d
		return words[row]/d + r.step(cmp.Compare(rest, 0), max(rest, -rest) >= d/2)
	})
	if err != nil {
		return nil, err
	}
	return fromWords(x, to, rounded)
}

// step returns what to add to a quotient that was cut toward zero, given the sign and the size of the rest.
func (r rounding) step(sign int, halfOrMore bool) int64 {
	if r == toNearest && halfOrMore || r == downward && sign < 0 || r == upward && sign > 0 {
		return int64(sign)
	}
	return 0
}
