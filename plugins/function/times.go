package function

import (
	"cmp"
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/plugins/exttype/temporal"
)

// bindTimes adds and subtracts dates, timestamps and durations.
func (o operator) bindTimes(args []expr.Argument) (expr.Kernel, error) {
	if o != add && o != subtract {
		return refuse(args, "two numbers")
	}
	const takes = "two numbers, a time and a duration, or a date and a number of days"
	if len(args) != 2 {
		return refuse(args, takes)
	}
	a, b := args[0].DType, args[1].DType
	swapped := o == add && isCalendar(b)
	if swapped {
		a, b = b, a
	}
	params, result, err := o.timeTypes(a, b)
	if err != nil {
		return expr.Kernel{}, err
	}
	if params == nil {
		return refuse(args, takes)
	}
	if swapped {
		slices.Reverse(params)
	}
	onCounts := o.onExact(dtype.I64.DType())
	return expr.Kernel{Result: result, Params: params, Increasing: o.increases(args), Eval: func(x *array.Exec, args []array.Array) (_ array.Array, err error) {
		counts := make([]array.Array, len(args))
		for i, arg := range args {
			if counts[i], err = storageOf(x, arg); err != nil {
				return nil, err
			}
		}
		sum, err := onCounts(x, counts)
		if err != nil {
			return nil, err
		}
		return valuesOf(x, result, sum)
	}}, nil
}

// timeTypes returns the forms, of one unit, in which to combine a and b, or none if they do not combine.
func (o operator) timeTypes(a, b dtype.DType) (params []dtype.DType, result dtype.DType, err error) {
	left, _ := temporal.Of(a)
	right, _ := temporal.Of(b)
	unit := min(left.Unit(), right.Unit(), temporal.Seconds)
	length, _ := temporal.Duration(unit)
	days, _ := temporal.Date(temporal.Days)
	switch common, comparable := compute.Common(a, b); {
	case left.ID() == temporal.DateID && b.IsInteger():
		return []dtype.DType{days, b}, days, nil
	case left.ID() == temporal.DurationID && right.ID() == temporal.DurationID:
		return []dtype.DType{length, length}, length, nil
	case isCalendar(a) && right.ID() == temporal.DurationID:
		result, err = temporal.Timestamp(unit, left.Zone())
		return []dtype.DType{result, length}, result, err
	case o == add || !isCalendar(a) || !isCalendar(b):
	case left.ID() == temporal.DateID && right.ID() == temporal.DateID:
		return []dtype.DType{days, days}, dtype.I64.DType(), nil
	case comparable:
		return []dtype.DType{common, common}, length, nil
	default: // a literal takes the zone of what it meets
		common, err = temporal.Timestamp(unit, cmp.Or(left.Zone(), right.Zone()))
		return []dtype.DType{common, common}, length, err
	}
	return nil, result, nil
}

func isCalendar(dt dtype.DType) bool {
	t, _ := temporal.Of(dt)
	return t.ID() == temporal.DateID || t.ID() == temporal.TimestampID
}
