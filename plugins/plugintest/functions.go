package plugintest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/plugins/internal/trial"
)

// checkFunctions calls each function with every dtype that it binds, alone and in pairs.
func (c *checker) checkFunctions(opts Options) {
	for _, f := range c.plugin.Functions {
		called := false
		c.guard("function "+f.Name, func(x *array.Exec) error {
			columns, err := c.argumentColumns(x, opts)
			for _, first := range columns {
				for _, args := range [][]array.Array{{first}, {first, first}, {first, columns[0]}, {first, columns[1]}, {first, first, first}} {
					if err == nil {
						err = checkCall(x, f, args, &called)
					}
				}
			}
			if err != nil {
				return err
			}
			return checkWithConstants(x, f, columns, &called)
		})
		if called {
			c.report.Arrays++
		} else {
			c.report.Unread = append(c.report.Unread, f.Name)
		}
	}
}

// argumentColumns returns columns of one length and no nulls, starting with text and i64.
func (c *checker) argumentColumns(x *array.Exec, opts Options) (columns []array.Array, _ error) {
	const rows = 50
	sources := slices.Concat(c.typeSamples(x), opts.Samples)
	for _, dt := range slices.Backward(slices.Concat([]dtype.DType{dtype.UTF8(), dtype.I64.DType()}, trial.DTypes(c.registry))) {
		sources = slices.Insert(sources, 0, generated(x, dt)...)
	}
	for _, source := range sources {
		valid, err := array.DecodeValidity(x, source, array.All(source))
		if err != nil {
			return nil, err
		}
		source = array.Select(source, valid.Rows(source.Len()))
		if source.Len() == 0 {
			continue
		}
		column, err := c.take(x, source, c.randomRows(rows, source.Len()), false)
		if err == nil {
			column, err = array.WithNulls(x, column, false, array.Validity{})
		}
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// generated returns an array of dt in all the shapes, or nothing if the type refuses their values.
func generated(x *array.Exec, dt dtype.DType) []array.Array {
	var parts []array.Array
	for recipe := range trial.Recipes(dt, 0) {
		recipe.Len = 20
		if a, err := recipe.Make(x); err == nil && !a.DType().Nullable() {
			parts = append(parts, a)
		}
	}
	all, err := builder.Concat(x, dt, parts...)
	if err != nil || len(parts) == 0 {
		return nil
	}
	return []array.Array{all}
}

// checkCall checks that a row's result does not depend on the other rows. The function may refuse values.
func checkCall(x *array.Exec, f expr.Function, args []array.Array, called *bool) error {
	var known []expr.Argument
	var spelled []string
	for _, a := range args {
		known, spelled = append(known, expr.Argument{DType: a.DType()}), append(spelled, a.DType().String())
	}
	k, err := f.Bind(known)
	if errors.Is(err, format.ErrPlugin) {
		return err
	}
	if err != nil || k.Params != nil && !slices.EqualFunc(k.Params, known, func(dt dtype.DType, a expr.Argument) bool { return dt.SameValues(a.DType) }) {
		return nil
	}
	whole, err := k.Eval(x, args)
	if errors.Is(err, format.ErrInvalid) || errors.Is(err, format.ErrLimit) || errors.Is(err, format.ErrUnsupported) {
		return nil
	}
	*called = true
	if err == nil {
		err = checkResult(x, k, args, whole)
	}
	if err != nil {
		return fmt.Errorf("of %s: %w", strings.Join(spelled, " and "), err)
	}
	return nil
}

func checkResult(x *array.Exec, k expr.Kernel, args []array.Array, whole array.Array) error {
	n := args[0].Len()
	if whole == nil || whole.Len() != n || !whole.DType().SameValues(k.Result) {
		return fmt.Errorf("the result is not %d values of %s", n, k.Result)
	}
	rows, fewer := array.Range(n/2, n), make([]array.Array, len(args))
	for i, a := range args {
		fewer[i] = array.Select(a, rows)
	}
	part, err := k.Eval(x, fewer)
	if err == nil {
		err = (&model{whole}).pick(rows).compare(x, part)
	}
	if err != nil {
		return fmt.Errorf("%s alone: %w", describe(rows), err)
	}
	if !k.Increasing || len(args) != 1 {
		return nil
	}
	return checkIncreasing(x, args[0], whole)
}

func checkIncreasing(x *array.Exec, argument, result array.Array) error {
	in, err1 := array.Scalars(x, argument)
	out, err2 := array.Scalars(x, result)
	if err := cmp.Or(err1, err2); err != nil {
		return err
	}
	for i := range in {
		for j := range in {
			before, err1 := scalar.Compare(in[i], in[j])
			after, err2 := scalar.Compare(out[i], out[j])
			if err1 == nil && err2 == nil && before < 0 && after > 0 && !out[i].IsNull() && !out[j].IsNull() {
				return fmt.Errorf("it claims to be increasing, but gives %s for %s and %s for %s", out[i], in[i], out[j], in[j])
			}
		}
	}
	return nil
}
