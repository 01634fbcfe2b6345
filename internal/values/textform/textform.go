// Package textform turns whole arrays of an extension type into text and back, in one call where the type offers that.
package textform

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// Print returns the text of each value of a, an array of an extension type. Nulls stay.
func Print(x *array.Exec, a array.Array) (*array.Bytes, error) {
	wrapped, err := array.As[*array.Wrapper](x, a, array.All(a))
	if err != nil {
		return nil, err
	}
	var texts array.Array
	if formatter, ok := a.DType().Ext().(array.Formatter); ok {
		texts, err = formatter.FormatValues(x, wrapped.Storage())
	} else {
		texts, err = mapValues(x, wrapped, dtype.UTF8(), func(v scalar.Scalar) (scalar.Scalar, error) { return scalar.UTF8(v.String()) })
	}
	if err != nil {
		return nil, err
	}
	return array.As[*array.Bytes](x, texts, array.All(a))
}

// Parse returns the value of the extension type dt that each text spells. Nulls stay.
func Parse(x *array.Exec, dt dtype.DType, texts array.Array) (*array.Wrapper, error) {
	dt = dt.WithNullable(texts.DType().Nullable())
	if parser, ok := dt.Ext().(array.Parser); ok {
		storage, err := parser.ParseValues(x, texts)
		if err != nil {
			return nil, err
		}
		return array.Wrap(x, dt, storage)
	}
	values, err := mapValues(x, texts, dt, func(text scalar.Scalar) (scalar.Scalar, error) { return scalar.Parse(dt, text.Text()) })
	if err != nil {
		return nil, err
	}
	return array.As[*array.Wrapper](x, values, array.All(values))
}

func mapValues(x *array.Exec, a array.Array, to dtype.DType, convert func(scalar.Scalar) (scalar.Scalar, error)) (array.Array, error) {
	values, err := array.Scalars(x, a)
	for i := 0; err == nil && i < len(values); i++ {
		if values[i].IsNull() {
			values[i] = scalar.Null(to)
		} else {
			values[i], err = convert(values[i])
		}
	}
	if err != nil {
		return nil, err
	}
	return builder.FromScalars(x, to.WithNullable(a.DType().Nullable()), values...)
}
