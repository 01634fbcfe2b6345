// Package function holds the built-in functions and operators of expressions. They are spelled
// as in DuckDB and mean the same, except that integers are worked on as 64 bits whatever their width.
package function

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/registry"
)

// Plugin returns the functions.
func Plugin() registry.Plugin {
	return registry.Plugin{Name: "functions", Functions: []expr.Function{
		{Name: "+", Bind: add.bind},
		{Name: "-", Bind: bindMinus},
		{Name: "*", Bind: multiply.bind},
		{Name: "/", Bind: divide.bind},
		{Name: "%", Bind: remainder.bind},
		{Name: "||", Bind: bindConcat},
		{Name: "[]", Bind: bindIndex},
		{Name: "abs", Bind: bindAbs},
		{Name: "cast", Bind: bindCast},
		{Name: "ceil", Bind: upward.bind},
		{Name: "coalesce", Bind: bindCoalesce},
		{Name: "contains", Bind: bindContains},
		{Name: "date_trunc", Bind: bindDateTrunc},
		{Name: "day", Bind: bindPart(func(t time.Time) int { return t.Day() }, secondsPerDay)},
		{Name: "ends_with", Bind: bindEndsWith},
		{Name: "floor", Bind: downward.bind},
		{Name: "hour", Bind: bindPart(time.Time.Hour, secondsPerHour)},
		{Name: "ilike_escape", Bind: bindLike(true)},
		{Name: "isnan", Bind: bindIsNaN},
		{Name: "len", Bind: bindLength},
		{Name: "length", Bind: bindLength},
		{Name: "like_escape", Bind: bindLike(false)},
		{Name: "list_contains", Bind: bindListContains},
		{Name: "lower", Bind: bindCase(unicode.ToLower)},
		{Name: "map_keys", Bind: bindMapField(0)},
		{Name: "map_values", Bind: bindMapField(1)},
		{Name: "minute", Bind: bindPart(time.Time.Minute, secondsPerMinute)},
		{Name: "month", Bind: bindPart(func(t time.Time) int { return int(t.Month()) }, secondsPerDay)},
		{Name: "regexp_matches", Bind: bindRegexp},
		{Name: "round", Bind: toNearest.bind},
		{Name: "starts_with", Bind: bindStartsWith},
		{Name: "substr", Bind: bindSubstr},
		{Name: "trim", Bind: bindTrim},
		{Name: "upper", Bind: bindCase(toUpper)},
		{Name: "year", Bind: bindYear},
	}}
}

type (
	bindFunc = func(args []expr.Argument) (expr.Kernel, error)
	evalFunc = func(x *array.Exec, args []array.Array) (array.Array, error)
)

// refuse says what a function takes, and what it was given.
func refuse(args []expr.Argument, takes string) (expr.Kernel, error) {
	given := make([]string, len(args))
	for i, arg := range args {
		given[i] = arg.DType.String()
	}
	return expr.Kernel{}, format.Invalidf("it takes %s, not (%s)", takes, strings.Join(given, ", "))
}

// are reports whether there are n arguments, whose dtypes all pass the test.
func are(args []expr.Argument, n int, test func(dtype.DType) bool) bool {
	return len(args) == n && !slices.ContainsFunc(args, func(arg expr.Argument) bool { return !test(arg.DType) })
}

func isText(dt dtype.DType) bool   { return dt.Kind() == dtype.KindUTF8 }
func isNumber(dt dtype.DType) bool { return dt.Width() > 0 }

// whole returns all the rows of a in a canonical form.
func whole[T array.Array](x *array.Exec, a array.Array) (T, error) {
	return array.As[T](x, a, array.All(a))
}

// bools returns what test says of each of n rows.
func bools(x *array.Exec, n int, test func(row int) bool) (array.Array, error) {
	bits, err := array.NewBitmap(x, n)
	if err != nil {
		return nil, err
	}
	for row := range n {
		bits.Set(row, test(row))
	}
	return array.NewBool(dtype.Bool(), bits, array.Validity{})
}

// numbers returns what value gives for each of n rows.
func numbers[T dtype.Number](x *array.Exec, n int, value func(row int) T) (array.Array, error) {
	out, err := array.Make[T](x, n)
	for row := range out {
		out[row] = value(row)
	}
	return array.FromSlice(out), err
}

// valuesAs returns numbers, or the storage of a type that is numbers, cast to T.
func valuesAs[T dtype.Number](x *array.Exec, a array.Array) ([]T, error) {
	a, err := storageOf(x, a)
	if err == nil {
		a, err = compute.Cast(x, a, dtype.PTypeOf[T]().DType())
	}
	if err != nil {
		return nil, err
	}
	values, _, err := array.Numbers[T](x, a)
	return values, err
}

// storageOf returns the storage of a, or a itself if it has none.
func storageOf(x *array.Exec, a array.Array) (array.Array, error) {
	if !a.DType().HasStorage() {
		return a, nil
	}
	return expr.Descend(x, a, []int{expr.IntoStorage})
}

// valuesOf returns storage, cast to that of dt, as values of dt.
func valuesOf(x *array.Exec, dt dtype.DType, storage array.Array) (array.Array, error) {
	storage, err := compute.Cast(x, storage, dt.Storage())
	if err != nil || !dt.HasStorage() {
		return storage, err
	}
	return array.Wrap(x, dt, storage)
}
