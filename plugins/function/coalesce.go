package function

import (
	"slices"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
)

func bindCoalesce(args []expr.Argument) (expr.Kernel, error) {
	dt, ok := sharedType(args)
	if !ok || len(args) == 0 {
		return refuse(args, "values of one kind")
	}
	certain := slices.ContainsFunc(args, func(arg expr.Argument) bool { return arg.Constant && !arg.Value.IsNull() })
	return expr.Kernel{
		Result: dt.WithNullable(!certain), Params: slices.Repeat([]dtype.DType{dt}, len(args)), SeesNulls: true, Eval: coalesce,
	}, nil
}

// sharedType returns the dtype that all the arguments convert to. Constants follow the others where they can.
func sharedType(args []expr.Argument) (dt dtype.DType, ok bool) {
	for _, constants := range []bool{false, true} {
		for _, arg := range args {
			common, exact := compute.Common(dt, arg.DType)
			switch {
			case arg.Constant != constants, arg.Constant && adopts(arg, dt) && !arg.DType.IsFloat():
			case isNumber(dt) && isNumber(arg.DType) && (dt.IsFloat() || arg.DType.IsFloat()):
				dt = floatType(dt, arg.DType)
			case !exact:
				return dt, false
			default:
				dt = common.AsNonNullable()
			}
		}
	}
	return dt, true
}

// coalesce gathers just the values that are used, and then puts them in the order of their rows.
func coalesce(x *array.Exec, args []array.Array) (array.Array, error) {
	dt, n := args[0].DType().AsNullable(), args[0].Len()
	positions, missing := slices.Repeat([]int{-1}, n), array.Range(0, n)
	var parts []array.Array
	taken := 0
	for i := 0; i < len(args) && missing.Len() > 0; i++ {
		part, err := array.WithNulls(x, array.Select(args[i], missing), true, array.Validity{})
		if err != nil {
			return nil, err
		}
		valid, err := array.DecodeValidity(x, part, array.All(part))
		if err != nil || i == 0 && valid.AllValid() {
			return part, err
		}
		for row := range missing.All() {
			positions[row] = taken
			taken++
		}
		parts, missing = append(parts, part), missing.Pick(array.Where(0, valid.Bits().Not()))
	}
	values, err := builder.Concat(x, dt, parts...)
	if err != nil {
		return nil, err
	}
	return pick(x, values, n, func(row int) (int, bool) { return positions[row], true })
}
