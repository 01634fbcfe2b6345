package compute

import (
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// Caster is an extension type that converts to or from other types. Without one on
// either side, an extension type casts only to itself, and never to its storage.
type Caster interface {
	dtype.ExtType
	// Cast converts values of from, given as their storage, to the storage of to. The
	// receiver is the type of one of the two. Both are nullable, and nulls stay
	// where they are. It declines by returning false.
	Cast(x *array.Exec, storage array.Array, from, to dtype.DType) (cast array.Array, ok bool, err error)
}

// Cast returns the values of a as values of to. A value that does not fit is an error.
//
//   - Integers, decimals and floats convert to each other. A float result is the
//     nearest one, and may not overflow. Any other result is exact.
//   - Text and binary convert to each other, if the bytes are UTF-8.
//   - Structs convert field by field if their names are the same, lists of either
//     kind element by element, and maps entry by entry.
//   - Nullability can change at any depth. What lies under a null parent does not count.
//   - Extension types convert as their [Caster] says, that of a first.
func Cast(x *array.Exec, a array.Array, to dtype.DType) (array.Array, error) {
	return castLive(x, a, to, array.Validity{})
}

// CastScalar is [Cast] for one value.
func CastScalar(x *array.Exec, s scalar.Scalar, to dtype.DType) (scalar.Scalar, error) {
	a, err := Cast(x, builder.NewConstant(s, 1), to)
	if err != nil {
		return scalar.Scalar{}, err
	}
	return array.ScalarAt(x, a, 0)
}

// castLive casts the rows that are valid in live. The others are under a null parent.
func castLive(x *array.Exec, a array.Array, to dtype.DType, live array.Validity) (array.Array, error) {
	switch from := a.DType(); {
	case from.Equal(to):
		return a, nil
	case from.AsNullable().Equal(to):
		return array.NewMasked(a, live.AsArray())
	}
	c, err := array.WithNulls(x, a, true, live)
	if err != nil {
		return nil, err
	}
	if c, err = castValues(x, c, to.AsNullable()); err != nil || to.Nullable() {
		return c, err
	}
	v, err := array.DecodeValidity(x, c, array.All(c))
	if err != nil {
		return nil, err
	}
	if v.NullCount() > live.NullCount() {
		return nil, format.Invalidf("cannot cast the null in row %d to %s", live.Mask(v.Bits().Not()).Next(0, true), to)
	}
	if v.AllValid() {
		return array.WithNulls(x, c, false, v)
	}
	return FillNull(x, c, scalar.Zero(to))
}

// castValues casts a canonical array from one nullable dtype to another.
func castValues(x *array.Exec, a array.Array, to dtype.DType) (array.Array, error) {
	from := a.DType()
	switch {
	case from.Equal(to):
		return a, nil
	case from.Kind() == dtype.KindNull:
		return builder.NewConstant(scalar.Null(to), a.Len()), nil
	case from.Kind() == dtype.KindExtension || to.Kind() == dtype.KindExtension:
		return castExtension(x, a, to)
	}
	switch a := a.(type) {
	case array.Fixed:
		if to.Width() > 0 {
			return castNumbers(x, a, to)
		}
	case *array.Bytes:
		if to.IsBytes() {
			return array.NewBytesFromViews(x, to, a.Views(), a.Buffers(), a.Validity())
		}
	case *array.Struct:
		return castStruct(x, a, to)
	case *array.List:
		return castList(x, a, to)
	case *array.FixedSizeList:
		return castFixedSizeList(x, a, to)
	case *array.Wrapper:
		return castMap(x, a, to)
	}
	return nil, noCast(from, to)
}

func noCast(from, to dtype.DType) error {
	return format.Invalidf("cannot cast %s to %s", from.AsNonNullable(), to.AsNonNullable())
}

func castExtension(x *array.Exec, a array.Array, to dtype.DType) (array.Array, error) {
	from, storage := a.DType(), a
	if w, ok := a.(*array.Wrapper); ok {
		storage = w.Storage()
	}
	for _, side := range []dtype.DType{from, to} {
		caster, ok := side.Ext().(Caster)
		if !ok {
			continue
		}
		cast, ok, err := caster.Cast(x, storage, from, to)
		switch {
		case err != nil:
			return nil, err
		case !ok:
			continue
		case cast == nil || cast.Len() != a.Len() || !cast.DType().Equal(to.Storage()):
			return nil, fmt.Errorf("%w: %s did not cast to %d values of %s", format.ErrPlugin, side, a.Len(), to.Storage())
		case to.HasStorage():
			return array.Wrap(x, to, cast)
		}
		return cast, nil
	}
	return nil, noCast(from, to)
}
