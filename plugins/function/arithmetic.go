package function

import (
	"math"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
)

// operator is one of + - * / and %.
type operator byte

const (
	add       operator = '+'
	subtract  operator = '-'
	multiply  operator = '*'
	divide    operator = '/'
	remainder operator = '%'
)

func (o operator) bind(args []expr.Argument) (expr.Kernel, error) {
	if !are(args, 2, isNumber) {
		return o.bindTimes(args)
	}
	a, b := args[0].DType, args[1].DType
	if o == divide || a.IsFloat() || b.IsFloat() {
		dt, eval := floatType(a, b), onFloats[float64](o)
		if dt.PType() == dtype.F32 {
			eval = onFloats[float32](o)
		}
		return expr.Kernel{Result: dt, Params: []dtype.DType{dt, dt}, Eval: eval}, nil
	}
	dt, err := o.exactType(args[0], args[1])
	return expr.Kernel{Result: dt, Eval: o.onExact(dt), Increasing: o.increases(args)}, err
}

func (o operator) increases(args []expr.Argument) bool {
	return o == add || o == subtract && args[1].Constant || o == multiply && (isNatural(args[0]) || isNatural(args[1]))
}

// isNatural reports whether an integer or a decimal is a constant that is not negative.
func isNatural(arg expr.Argument) bool {
	return arg.Constant && arg.Value.Int256().Cmp(scalar.Int256{}) >= 0
}

// floatType is f32 if some of the numbers are floats and none is wider, and else f64.
func floatType(types ...dtype.DType) dtype.DType {
	f64 := dtype.F64.DType()
	if slices.ContainsFunc(types, dtype.DType.IsFloat) && !slices.ContainsFunc(types, f64.SameValues) {
		return dtype.F32.DType()
	}
	return f64
}

// exactType returns the type of a result from integers and decimals.
func (o operator) exactType(a, b expr.Argument) (dtype.DType, error) {
	u64 := dtype.U64.DType()
	unsigned := func(arg expr.Argument) bool { return arg.DType.PType().IsUnsigned() || isNatural(arg) }
	const hugeDigits = 38
	switch {
	case !a.DType.IsInteger() || !b.DType.IsInteger():
	case !a.DType.Equal(u64) && !b.DType.Equal(u64):
		return dtype.I64.DType(), nil
	case unsigned(a) && unsigned(b):
		return u64, nil
	default:
		return dtype.Decimal(hugeDigits, 0)
	}
	scale := max(a.DType.Scale(), b.DType.Scale())
	digits := max(wholeDigits(a.DType), wholeDigits(b.DType)) + 1
	if o == multiply {
		scale, digits = a.DType.Scale()+b.DType.Scale(), wholeDigits(a.DType)+wholeDigits(b.DType)
	}
	return dtype.Decimal(min(digits+scale, dtype.MaxPrecision), scale)
}

func wholeDigits(dt dtype.DType) int {
	_, greatest := scalar.Bounds(dt)
	return greatest.Digits() - dt.Scale()
}

func onFloats[T float32 | float64](o operator) evalFunc {
	return func(x *array.Exec, args []array.Array) (array.Array, error) {
		a, err := valuesAs[T](x, args[0])
		if err != nil {
			return nil, err
		}
		b, err := valuesAs[T](x, args[1])
		if err != nil {
			return nil, err
		}
		if o == remainder {
			return numbers(x, len(a), func(i int) T { return T(math.Mod(float64(a[i]), float64(b[i]))) })
		}
		return combine(x, o, a, b)
	}
}

// combine does any operator but the remainder. Integers must not overflow.
func combine[T int64 | float32 | float64](x *array.Exec, o operator, a, b []T) (*array.Primitive, error) {
	out, err := array.Make[T](x, len(a))
	a, b = a[:len(out)], b[:len(out)]
	switch o {
	case add:
		for i := range out {
			out[i] = a[i] + b[i]
		}
	case subtract:
		for i := range out {
			out[i] = a[i] - b[i]
		}
	case multiply:
		for i := range out {
			out[i] = a[i] * b[i]
		}
	default:
		for i := range out {
			out[i] = a[i] / b[i]
		}
	}
	return array.FromSlice(out), err
}

// bindMinus is subtraction, and negation as the product with -1.
func bindMinus(args []expr.Argument) (expr.Kernel, error) {
	if len(args) != 1 {
		return subtract.bind(args)
	}
	if !isNumber(args[0].DType) {
		return refuse(args, "a number")
	}
	k, err := multiply.bind([]expr.Argument{args[0], {DType: dtype.I8.DType(), Constant: true, Value: scalar.Of(int8(-1))}})
	product := k.Eval
	return expr.Kernel{Result: k.Result, Eval: func(x *array.Exec, args []array.Array) (array.Array, error) {
		return product(x, []array.Array{args[0], builder.NewConstant(scalar.Of(int8(-1)), args[0].Len())})
	}}, err
}

func bindAbs(args []expr.Argument) (expr.Kernel, error) {
	if !are(args, 1, isNumber) {
		return refuse(args, "a number")
	}
	dt := args[0].DType
	if dt.IsInteger() && dt.PType().IsSigned() {
		dt = dtype.I64.DType()
	}
	return expr.Kernel{Result: dt, Params: []dtype.DType{dt}, Eval: abs}, nil
}

func abs(x *array.Exec, args []array.Array) (array.Array, error) {
	dt := args[0].DType()
	if dt.IsInteger() && dt.PType().IsUnsigned() {
		return args[0], nil
	}
	width := dt.Width()
	data, err := x.Alloc(args[0].Len(), width)
	if err == nil {
		_, err = array.DecodeInto(x, args[0], array.All(args[0]), array.Sink{Dst: data})
	}
	if err != nil {
		return nil, err
	}
	const sign = 0x80
	for value := range slices.Chunk(data, width) {
		if top := &value[width-1]; dt.IsFloat() {
			*top &^= sign
		} else if *top >= sign {
			v := scalar.Int256FromBytes(value).Neg()
			if v.AppendBytes(value[:0], width); *top >= sign {
				return nil, format.Invalidf("%s overflows %s", v, dt)
			}
		}
	}
	return array.NewFixed(dt, data, array.Validity{})
}

func bindIsNaN(args []expr.Argument) (expr.Kernel, error) {
	if !are(args, 1, isNumber) {
		return refuse(args, "a number")
	}
	if !args[0].DType.IsFloat() {
		return matching(array.In()), nil
	}
	return matching(array.In(scalar.Float(args[0].DType, math.NaN()))), nil
}

// matching returns the kernel of a test of the first argument.
func matching(p *array.Predicate) expr.Kernel {
	return expr.Kernel{Result: dtype.Bool(), Predicate: p, Eval: func(x *array.Exec, args []array.Array) (array.Array, error) {
		bits, err := compute.Match(x, args[0], array.All(args[0]), p)
		if err != nil {
			return nil, err
		}
		return array.NewBool(dtype.Bool(), bits, array.Validity{})
	}}
}
