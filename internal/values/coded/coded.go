// Package coded finds the dictionary or the runs behind an array, and makes arrays that share their codes.
package coded

import (
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// Of returns the coding of a, if it or an array that it wraps has one.
func Of(x *array.Exec, a array.Array) (array.Coding, bool, error) {
	if a.Len() == 0 {
		return array.Coding{}, false, nil
	}
	return find(x, a, array.All(a))
}

func find(x *array.Exec, a array.Array, rows array.Rows) (c array.Coding, ok bool, err error) {
	switch a := a.(type) {
	case *array.Selection:
		return find(x, a.Child(), a.Rows().Pick(rows))
	case *builder.Constant:
		return array.Coding{Codes: builder.NewConstant(scalar.Of(uint8(0)), rows.Len()), Values: builder.NewConstant(a.Value(), 1)}, true, nil
	case *array.Wrapper:
		if c, ok, err = find(x, a.Storage(), rows); ok {
			c.Values, err = array.TrustedWrap(a.DType().WithNullable(c.Values.DType().Nullable()), c.Values)
		}
	case *array.Widen:
		if c, ok, err = find(x, a.Child(), rows); ok {
			c.Values, err = array.NewWiden(a.DType().WithNullable(c.Values.DType().Nullable()), c.Values)
		}
	case *array.Masked:
		if c, ok, err = find(x, a.Child(), rows); ok && a.Valid() != nil {
			c.Codes, err = array.NewMasked(c.Codes, array.Select(a.Valid(), rows))
		}
	case array.Coder:
		if c, err = a.Coding(x, rows); err == nil && !suits(c, a, rows) {
			err = fmt.Errorf("%w: encoding %s gave no coding of %d values of %s", format.ErrPlugin, a.Encoding(), rows.Len(), a.DType())
		}
		ok, err = true, format.Stored(err)
	}
	return c, ok && err == nil, err
}

func suits(c array.Coding, a array.Array, rows array.Rows) bool {
	return c.Codes != nil && c.Values != nil &&
		c.Codes.Len() == rows.Len() && c.Codes.DType().IsInteger() && c.Values.DType().SameValues(a.DType())
}

// New returns the rows of a coding as an array of dt.
func New(dt dtype.DType, c array.Coding) array.Array {
	return &lookup{array.NewBase(dt, c.Codes.Len()), c}
}

type lookup struct {
	array.Base
	coding array.Coding
}

func (*lookup) Encoding() array.Encoding { return "lookup" }

func (a *lookup) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	taken, err := compute.Take(x, a.coding.Values, array.Select(a.coding.Codes, rows))
	if err != nil {
		return nil, err
	}
	return array.WithNulls(x, taken, a.DType().Nullable(), array.Validity{})
}

func (a *lookup) Coding(_ *array.Exec, rows array.Rows) (array.Coding, error) {
	c := a.coding
	c.Codes = array.Select(c.Codes, rows)
	return c, nil
}

func (a *lookup) Match(x *array.Exec, rows array.Rows, p *array.Predicate) (array.Bitmap, bool, error) {
	values := a.coding.Values
	if values.Len() > rows.Len() {
		return array.Bitmap{}, false, nil
	}
	matches, err := compute.Match(x, values, array.All(values), p)
	if err != nil {
		return matches, false, err
	}
	verdicts, err := array.NewBool(dtype.Bool(), matches, array.Validity{})
	if err != nil {
		return matches, false, err
	}
	each := New(dtype.Bool().AsNullable(), array.Coding{Codes: a.coding.Codes, Values: verdicts})
	b, err := array.As[*array.Bool](x, each, rows)
	if err != nil {
		return matches, false, err
	}
	return b.Validity().Mask(b.Bits()), true, nil
}
