package plugintest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/values/coded"
)

// checkWithConstants calls a function with one column among constants, and checks what it claims of such calls.
func checkWithConstants(x *array.Exec, f expr.Function, columns []array.Array, called *bool) error {
	for _, column := range columns {
		values, err := array.Scalars(x, column)
		if err != nil {
			return err
		}
		for _, constant := range constantsFor(values) {
			for position := range 2 {
				call := constantCall{x: x, column: column, values: values, constant: constant, position: position}
				if err := call.check(f, called); err != nil {
					return fmt.Errorf("of %s, with the constant %s as argument %d: %w", column.DType(), constant, 2-position, err)
				}
			}
		}
	}
	return nil
}

// constantsFor returns values that a function is likely to take beside these.
func constantsFor(values []scalar.Scalar) []scalar.Scalar {
	day, _ := scalar.UTF8("day")
	constants := []scalar.Scalar{values[0], scalar.Of(int32(1)), scalar.Of(int32(-2)), day}
	for _, v := range values {
		if members := membersOf(v); len(members) > 0 {
			if member := members[0]; v.DType().Kind() == dtype.KindMap {
				return append(constants, v.Items()[0].Items()[0])
			} else if member, err := member.As(member.DType().AsNonNullable()); err == nil && !member.IsNull() {
				return append(constants, member)
			}
		}
	}
	return constants
}

// membersOf returns the elements of a list, or the values of a map.
func membersOf(v scalar.Scalar) (members []scalar.Scalar) {
	switch v.DType().Kind() {
	case dtype.KindList, dtype.KindFixedSizeList:
		return v.Items()
	case dtype.KindMap:
		for _, entry := range v.Items() {
			members = append(members, entry.Items()[1])
		}
	default:
	}
	return members
}

// constantCall has the column at a position, and the constant at the other.
type constantCall struct {
	x        *array.Exec
	column   array.Array
	values   []scalar.Scalar
	constant scalar.Scalar
	position int
}

func (c constantCall) check(f expr.Function, called *bool) error {
	known := slices.Repeat([]expr.Argument{{DType: c.constant.DType(), Constant: true, Value: c.constant}}, 2)
	known[c.position] = expr.Argument{DType: c.column.DType()}
	k, err := f.Bind(known)
	if errors.Is(err, format.ErrPlugin) {
		return err
	}
	if err != nil || k.Params != nil && !slices.EqualFunc(k.Params, known, func(dt dtype.DType, a expr.Argument) bool { return dt.SameValues(a.DType) }) {
		return nil
	}
	result, err := c.eval(k, c.column)
	if result == nil {
		return err
	}
	if *called = true; k.Increasing {
		if err := checkIncreasing(c.x, c.column, result); err != nil {
			return err
		}
	}
	if k.SeesNulls {
		if _, err := c.eval(k, builder.NewConstant(scalar.Null(c.column.DType()), 3)); err != nil {
			return fmt.Errorf("of nulls: %w", err)
		}
	}
	results, err := array.Scalars(c.x, result)
	for i := 0; i < len(results) && err == nil && c.position == 0; i++ {
		err = checkClaims(k, c.values[i], results[i])
	}
	return err
}

// eval returns neither a result nor an error if the function refuses some value.
func (c constantCall) eval(k expr.Kernel, column array.Array) (array.Array, error) {
	args := slices.Repeat([]array.Array{builder.NewConstant(c.constant, column.Len())}, 2)
	args[c.position] = column
	result, err := k.Eval(c.x, args)
	switch {
	case errors.Is(err, format.ErrInvalid) || errors.Is(err, format.ErrLimit) || errors.Is(err, format.ErrUnsupported):
		return nil, nil
	case err != nil:
		return nil, err
	case result == nil || result.Len() != column.Len() || !result.DType().SameValues(k.Result):
		return nil, fmt.Errorf("the result is not %d values of %s", column.Len(), k.Result)
	}
	return result, nil
}

func checkClaims(k expr.Kernel, value, result scalar.Scalar) error {
	isTrue := !result.IsNull() && result.Bool()
	isResult := func(member scalar.Scalar) bool { return member.Identical(result) }
	switch {
	case k.Predicate != nil && k.Predicate.Test(value) != isTrue:
		return fmt.Errorf("it gives %s for %s, which its Predicate does not", result, value)
	case k.Member != nil && isTrue && !slices.ContainsFunc(membersOf(value), k.Member.Test):
		return fmt.Errorf("it is true of %s, in which nothing passes its Member", value)
	case k.PicksMember && !result.IsNull() && !slices.ContainsFunc(membersOf(value), isResult):
		return fmt.Errorf("it claims to pick a member, but gives %s for %s", result, value)
	}
	return nil
}

// checkCoding checks that the codes and values of an [array.Coder] make its rows.
func checkCoding(x *array.Exec, a array.Array, rows array.Rows, want *model) error {
	if _, ok := a.(array.Coder); !ok {
		return nil
	}
	coding, ok, err := coded.Of(x, array.Select(a, rows))
	if !ok {
		return err
	}
	return want.compare(x, coded.New(a.DType(), coding))
}
