package expr

import (
	"fmt"
	"sync"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/internal/values/coded"
)

// call is a kernel with its arguments.
type call struct {
	Kernel
	name string // empty for a conversion or a field
	args []*value
	// dt is the kernel's result, with the nulls of its arguments.
	dt dtype.DType
	// varying is the position of the one argument that is not constant, or -1.
	varying int

	mu sync.Mutex
	// known has the results for the values of recent dictionaries, by their keys.
	known map[any]*array.Lazy[array.Array]
}

// arguments returns n rows of each constant, and a in place of the one that varies.
func (c *call) arguments(a array.Array, n int) []array.Array {
	args := make([]array.Array, len(c.args))
	for i, arg := range c.args {
		if args[i] = a; arg.kind == valueConstant {
			args[i] = arg.repeated(n)
		}
	}
	return args
}

func (v *value) repeated(n int) array.Array {
	s, _ := v.fixed.As(v.dt) // only its nullability can differ
	return builder.NewConstant(s, n)
}

// at returns the result for one value of the argument that varies.
func (c *call) at(x *array.Exec, s scalar.Scalar) (result scalar.Scalar, err error) {
	x = x.Fork()
	defer x.Release()
	err = safely.Do(func() error {
		a, err := c.eachRow(x, c.arguments(builder.NewConstant(s, 1), 1), 1)
		if err == nil {
			result, err = array.ScalarAt(x, a, 0)
		}
		return err
	})
	return result, err
}

// eachValue is eachRow for a call in which only a varies. It works on a dictionary or runs if it can.
func (c *call) eachValue(x *array.Exec, a array.Array) (array.Array, error) {
	if chunked, ok := a.(*builder.Chunked); ok {
		var parts []array.Array
		for chunk := range chunked.Split(array.All(a)) {
			part, err := c.eachValue(x, chunk)
			if err != nil {
				return nil, err
			}
			parts = append(parts, part)
		}
		return builder.Chunks(c.dt, parts...)
	}
	coding, ok, err := coded.Of(x, a)
	if err != nil {
		return nil, err
	}
	if ok && (!c.SeesNulls || !coding.Codes.DType().Nullable()) {
		if results, key := c.ofValues(x, coding); results != nil {
			return coded.New(c.dt, array.Coding{Codes: coding.Codes, Values: results, Key: key}), nil
		}
	}
	return c.eachRow(x, c.arguments(a, a.Len()), a.Len())
}

// ofValues returns the result for each value of a coding, or nil if that is too much work or
// fails. The failure may be that of a value which no row has, so the rows have to say.
func (c *call) ofValues(x *array.Exec, coding array.Coding) (results array.Array, key any) {
	values, rows := coding.Values, coding.Codes.Len()
	evaluate := func(x *array.Exec) (results array.Array, _ error) {
		if a, err := c.eachRow(x, c.arguments(values, values.Len()), values.Len()); err == nil {
			results, _ = array.DecodeAll(x, a)
		}
		return results, nil
	}
	const remembered, valuesPerRow = 16, 4
	if coding.Key == nil {
		results, _ = evaluate(x)
		return results, nil
	}
	c.mu.Lock()
	entry := c.known[coding.Key]
	if entry == nil && values.Len() <= valuesPerRow*rows {
		if c.known == nil || len(c.known) == remembered {
			c.known = map[any]*array.Lazy[array.Array]{}
		}
		entry = new(array.Lazy[array.Array])
		c.known[coding.Key] = entry
	}
	c.mu.Unlock()
	if entry != nil {
		results, _ = entry.Get(x, evaluate)
	}
	return results, entry
}

// eachRow returns the result for n rows, as values of c.dt.
func (c *call) eachRow(x *array.Exec, args []array.Array, n int) (array.Array, error) {
	valid, err := c.dropNulls(x, args)
	switch {
	case err != nil:
		return nil, err
	case n == 0:
		return builder.New(x, c.dt).Finish()
	case valid.NullCount() == n:
		return builder.NewConstant(scalar.Null(c.dt), n), nil
	}
	result, err := c.Eval(x, args)
	if err != nil {
		return nil, classified(err)
	}
	if want := n - valid.NullCount(); result == nil || result.Len() != want || !result.DType().SameValues(c.Result) {
		return nil, fmt.Errorf("%w: function %s did not give %d values of %s", format.ErrPlugin, c.name, want, c.Result)
	}
	switch {
	case !valid.AllValid():
		return spread(x, result, valid)
	case result.DType().Equal(c.dt):
		return result, nil
	case c.dt.Nullable():
		return array.NewMasked(result, nil)
	}
	return array.WithNulls(x, result, false, array.Validity{})
}

// dropNulls leaves in args only the rows that the kernel is to see, and returns which those are.
func (c *call) dropNulls(x *array.Exec, args []array.Array) (valid array.Validity, err error) {
	if c.SeesNulls {
		return valid, nil
	}
	for i, arg := range args {
		if c.args[i].kind == valueConstant || !arg.DType().Nullable() {
			continue
		}
		if args[i], err = array.Canonicalize(x, arg, array.All(arg)); err != nil {
			return valid, err
		}
		own, err := array.DecodeValidity(x, args[i], array.All(arg))
		if err != nil {
			return valid, err
		}
		valid = valid.And(own)
	}
	for i := 0; i < len(args) && err == nil; i++ {
		rows := valid.Rows(args[i].Len())
		if c.args[i].kind == valueConstant {
			args[i] = c.args[i].repeated(rows.Len())
		} else if args[i] = array.Select(args[i], rows); args[i].DType().Nullable() {
			args[i], err = array.WithNulls(x, args[i], false, array.Validity{})
		}
	}
	return valid, err
}

// spread returns rows whose valid ones are, in order, those of dense.
func spread(x *array.Exec, dense array.Array, valid array.Validity) (array.Array, error) {
	ranks, err := array.Make[uint32](x, valid.Bits().Len())
	if err != nil {
		return nil, err
	}
	clear(ranks)
	var rank uint32
	for row := range valid.Bits().Ones() {
		ranks[row] = rank
		rank++
	}
	positions, err := array.NewFixed(dtype.U32.DType().AsNullable(), kernel.Bytes(ranks), valid)
	if err != nil {
		return nil, err
	}
	return compute.Take(x, dense, positions)
}
