package function

import (
	"context"
	"math"
	"math/big"
	"time"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/bridge/typename"
	"github.com/vortex/vortex/plugins/exttype/temporal"
)

// A conversion turns values that are not null into those of another dtype.
type conversion func(x *array.Exec, a array.Array, to dtype.DType) (array.Array, error)

// bindCast takes the dtype as its name, or as a value of it.
func bindCast(args []expr.Argument) (expr.Kernel, error) {
	if len(args) != 2 || !args[1].Constant {
		return refuse(args, "a value and a dtype")
	}
	from, to := args[0].DType, args[1].DType
	if name := args[1].Value.Text(); isText(to) && name != "" {
		named, err := typename.Parse(name, nil)
		if err != nil {
			return expr.Kernel{}, err
		}
		to = named.AsNonNullable()
	}
	convert := conversionOf(from, to)
	if convert == nil {
		convert = compute.Cast
		if _, err := convert(array.NewExec(context.Background(), format.Limits{}), builder.NewConstant(scalar.Zero(from), 0), to); err != nil {
			return expr.Kernel{}, err
		}
	}
	increasing := isNumber(from) && isNumber(to)
	if isCalendar(from) && isCalendar(to) {
		source, target := newClock(from), newClock(to)
		increasing = source.zone == time.UTC && target.zone == time.UTC
	}
	return expr.Kernel{Result: to, Increasing: increasing, Eval: func(x *array.Exec, args []array.Array) (array.Array, error) {
		return convert(x, args[0], to)
	}}, nil
}

// conversionOf returns what a cast does where that is more than [compute.Cast], which never rounds or parses.
func conversionOf(from, to dtype.DType) conversion {
	_, parses := to.Ext().(scalar.Parser)
	target, _ := temporal.Of(to)
	switch isBool := dtype.Bool().Equal; {
	case from.Equal(to), from.Kind() == dtype.KindNull:
	case isText(to) && !from.IsBytes():
		return toText
	case isText(from) && (isNumber(to) || isBool(to) || parses):
		return fromText
	case isBool(from) && isNumber(to):
		return fromBool
	case isNumber(from) && isBool(to):
		return toBool
	case from.IsFloat() && isNumber(to) && !to.IsFloat():
		return roundFloats
	case isNumber(from) && isNumber(to) && !to.IsFloat() && to.Scale() < from.Scale():
		return toNearest.decimals
	case isCalendar(from) && (isCalendar(to) || target.ID() == temporal.TimeID):
		return convertInstants
	}
	return nil
}

func fromBool(x *array.Exec, a array.Array, to dtype.DType) (array.Array, error) {
	b, err := whole[*array.Bool](x, a)
	if err != nil {
		return nil, err
	}
	ones := make([]uint8, a.Len())
	for row := range b.Bits().Ones() {
		ones[row] = 1
	}
	return compute.Cast(x, array.FromSlice(ones), to)
}

func toBool(x *array.Exec, a array.Array, _ dtype.DType) (array.Array, error) {
	return matching(array.In(scalar.Zero(a.DType())).Not()).Eval(x, []array.Array{a})
}

// roundFloats takes a half to the even integer, or away from zero for a decimal.
func roundFloats(x *array.Exec, a array.Array, to dtype.DType) (array.Array, error) {
	values, err := valuesAs[float64](x, a)
	if err != nil {
		return nil, err
	}
	rounded, factor, small := make([]float64, len(values)), math.Pow10(to.Scale()), true
	for i, v := range values {
		if rounded[i] = math.Round(v * factor); to.IsInteger() {
			rounded[i] = math.RoundToEven(v)
		}
		small = small && math.Abs(rounded[i]) < math.MaxInt64
	}
	if small {
		words, err := numbers(x, len(rounded), func(i int) int64 { return int64(rounded[i]) })
		if err != nil {
			return nil, err
		}
		return fromWords(x, to, words)
	}
	return fromBig(x, to, len(rounded), func(row int) (*big.Int, error) {
		if math.IsNaN(rounded[row]) || math.IsInf(rounded[row], 0) {
			return nil, format.Invalidf("%s cannot hold %v", to, values[row])
		}
		exact, _ := big.NewFloat(rounded[row]).Int(nil)
		return exact, nil
	})
}

// convertInstants keeps the instant between two zones, and otherwise what the clocks show. It cuts off what the unit cannot hold.
func convertInstants(x *array.Exec, a array.Array, to dtype.DType) (array.Array, error) {
	counts, err := valuesAs[int64](x, a)
	if err != nil {
		return nil, err
	}
	source, _ := temporal.Of(a.DType())
	target, _ := temporal.Of(to)
	c, targetZone := newClock(a.DType()), newClock(to).zone
	unit, perSecond := target.Unit().Duration(), max(1, int64(time.Second/source.Unit().Duration()))
	out := make([]int64, len(counts))
	for i, count := range counts {
		second := c.second(count)
		fraction := time.Duration(count-floorDiv(count, perSecond)*perSecond) * source.Unit().Duration()
		if target.Zone() == "" {
			second = c.local(second)
		} else if source.Zone() == "" {
			t := time.Unix(second, 0).UTC()
			second = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, targetZone).Unix()
		}
		switch midnight := floorDiv(second, secondsPerDay) * secondsPerDay; target.ID() {
		case temporal.TimeID:
			out[i] = int64((time.Duration(second-midnight)*time.Second + fraction) / unit)
		case temporal.DateID:
			out[i], err = target.Count(time.Unix(midnight, 0).UTC())
		default:
			out[i], err = target.Count(time.Unix(second, int64(fraction/unit*unit)))
		}
		if err != nil {
			return nil, err
		}
	}
	return valuesOf(x, to, array.FromSlice(out))
}
