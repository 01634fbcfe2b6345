package convert

import (
	"context"
	"fmt"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/registry"
)

// Cast returns the input with the named columns in other types. A value that would change is an error.
func (in *Input) Cast(ctx context.Context, columns []dtype.Field) (*Input, error) {
	cast := *in
	cast.options.Cast = columns
	if err := cast.checkCast(); err != nil {
		return nil, err
	}
	return cast.cast(ctx)
}

// checkCast refuses a cast of a column that is not there.
func (in *Input) checkCast() error {
	for _, column := range in.options.Cast {
		if _, err := in.dt.FieldIndex(column.Name); err != nil {
			return err
		}
	}
	return nil
}

// cast applies those of the options' casts whose columns the input has.
func (in *Input) cast(ctx context.Context) (*Input, error) {
	fields := slices.Clone(in.dt.Fields())
	for _, column := range in.options.Cast {
		if i, ok := in.dt.LookupField(column.Name); ok {
			fields[i].DType = column.DType
		}
	}
	to := dtype.Struct(fields...).WithNullable(in.dt.Nullable())
	if len(fields) == 0 || to.Equal(in.dt) {
		return in, nil
	}
	metadata, err := in.Metadata(ctx)
	if err != nil {
		return nil, err
	}
	done := 0
	batches := mapped(in.kept(ctx), func(a array.Array) (array.Array, error) {
		cast, err := castTable(array.NewExec(ctx, format.Limits{}), a, to)
		if err != nil && done > 0 {
			err = fmt.Errorf("%w (counting from row %d)", err, done)
		}
		done += a.Len()
		return cast, err
	})
	out := FromContents(&registry.Contents{DType: to, Batches: batches, Metadata: metadata}, in.options)
	out.cleanup = in.cleanup
	out.secret, err = in.decrypted(ctx)
	return out, err
}

func castTable(x *array.Exec, a array.Array, to dtype.DType) (array.Array, error) {
	table, err := array.As[*array.Struct](x, a, array.All(a))
	if err != nil {
		return nil, err
	}
	columns := slices.Clone(table.Fields())
	for i, f := range to.Fields() {
		if columns[i], err = castExactly(x, columns[i], f.DType); err != nil {
			return nil, fmt.Errorf("column %q: %w", f.Name, err)
		}
	}
	return array.NewStruct(to, table.Len(), columns, table.Validity())
}

// castExactly refuses what [compute.Cast] would round, by casting it back.
func castExactly(x *array.Exec, a array.Array, to dtype.DType) (array.Array, error) {
	cast, err := compute.Cast(x, a, to)
	if err != nil && to.Nullable() && isAllNull(x, a) { // the type of such a column is often a guess
		return builder.NewConstant(scalar.Null(to), a.Len()), nil
	}
	if err != nil || !mayRound(a.DType(), to) {
		return cast, err
	}
	back, err := compute.Cast(x, cast, a.DType())
	if err != nil {
		return nil, format.Invalidf("%s does not hold every value exactly: %w", to, err)
	}
	order, err := compute.Compare(x, a, back)
	if err != nil {
		return nil, err
	}
	for row, sign := range array.Values[int8](order) {
		if sign != 0 && order.Validity().IsValid(row) {
			value, err := array.ScalarAt(x, a, row)
			if err != nil {
				return nil, err
			}
			return nil, format.Invalidf("%s does not hold %s, in row %d, exactly", to.AsNonNullable(), value, row)
		}
	}
	return cast, nil
}

func isAllNull(x *array.Exec, a array.Array) bool {
	valid, err := array.DecodeValidity(x, a, array.All(a))
	return err == nil && valid.NullCount() == a.Len()
}

// mayRound reports whether a cast makes a float of another number, at any depth.
func mayRound(from, to dtype.DType) bool {
	// The nearest f64 to a decimal of so few digits prints as those digits.
	const digitsOfF64 = 15
	switch {
	case to.IsFloat() && from.Kind() == dtype.KindDecimal:
		return to.PType() != dtype.F64 || from.Precision() > digitsOfF64
	case to.IsFloat():
		return from.Kind() == dtype.KindPrimitive && from.PType() != to.PType()
	case to.Kind() == dtype.KindList, to.Kind() == dtype.KindFixedSizeList, to.Kind() == dtype.KindMap:
		return mayRound(from.Elem(), to.Elem())
	}
	for i, f := range to.Fields() {
		if i < len(from.Fields()) && mayRound(from.Fields()[i].DType, f.DType) {
			return true
		}
	}
	return false
}
