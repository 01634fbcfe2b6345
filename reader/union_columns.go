package reader

import (
	"context"
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
)

// translate follows a path of a table in the dtype of one of its files, and says whether the file has values
// there. Where the types differ it enters no list or storage, and returns the steps that are left.
func translate(path expr.Path, table, file dtype.DType) (own expr.Path, rest []int, found bool) {
	own.Name = path.Name
	for i, step := range path.Steps {
		switch {
		case file.Kind() == dtype.KindNull:
			return own, nil, false
		case step < 0 && table.SameValues(file):
			own.Steps, own.DType = append(own.Steps, path.Steps[i:]...), path.DType.WithNullable(path.DType.Nullable() && (file.Nullable() || i+1 < len(path.Steps)))
			return own, nil, true
		case step < 0:
			own.DType = file
			return own, path.Steps[i:], true
		}
		field, fields := table.Fields()[step], file.Fields()
		if step >= len(fields) || fields[step].Name != field.Name {
			if step, found = file.LookupField(field.Name); !found {
				return own, nil, false
			}
		}
		table, file = field.DType, fields[step].DType.WithNullable(fields[step].DType.Nullable() || file.Nullable())
		own.Steps = append(own.Steps, step)
	}
	own.DType = file
	return own, nil, file.Kind() != dtype.KindNull
}

// merging turns the values that a file has for a column into those that its table has.
type merging struct {
	// dt is the table's type for what is read, and rest the steps from there to the column.
	dt   dtype.DType
	rest []int
	// constants, for the whole rows, are those of the file's part. Value is one that stands for the column.
	constants, value scalar.Scalar
	isConstant       bool
}

// columnsOf returns the way to find a plan's columns in the file, which is the table or part of it.
func (f *File) columnsOf(p *plan) func(expr.Path) *column {
	if p.constants.IsNull() && p.table.Equal(f.dt) {
		return f.column
	}
	return func(path expr.Path) *column {
		c, m := &column{Path: path}, &merging{dt: path.DType}
		if m.value, m.isConstant = constantAt(p.constants, path, p.table); m.isConstant {
			c.merged = m
			return c
		}
		own, rest, found := translate(path, p.table, f.dt)
		if found {
			c = f.column(own)
		}
		if len(path.Steps) == 0 {
			m.constants = p.constants
		}
		if m.rest = rest; len(rest) > 0 {
			m.dt = p.table
			for _, step := range path.Steps[:len(path.Steps)-len(rest)] {
				field := m.dt.Fields()[step].DType
				m.dt = field.WithNullable(field.Nullable() || m.dt.Nullable())
			}
		}
		c.merged = m
		return c
	}
}

// constantAt returns the value at a path of the table, if it leads into the constants of a part.
func constantAt(constants scalar.Scalar, path expr.Path, table dtype.DType) (scalar.Scalar, bool) {
	if constants.IsNull() || len(path.Steps) == 0 || path.Steps[0] < 0 {
		return constants, false
	}
	i, ok := constants.DType().LookupField(table.Fields()[path.Steps[0]].Name)
	if !ok {
		return constants, false
	}
	value := constants.Items()[i]
	if len(path.Steps) > 1 {
		x := array.NewExec(context.Background(), format.Limits{})
		a, err := expr.Descend(x, builder.NewConstant(value, 1), path.Steps[1:])
		if err == nil {
			value, err = array.ScalarAt(x, a, 0)
		}
		return value, err == nil
	}
	return value, true
}

// missing returns n rows of a column that the file does not have.
func (m *merging) missing(x *array.Exec, n int) (array.Array, error) {
	if !m.isConstant {
		return conform(x, array.NewNull(n), m.dt)
	}
	if value, err := m.value.As(m.dt); err == nil {
		return builder.NewConstant(value, n), nil
	}
	return conform(x, builder.NewConstant(m.value, n), m.dt)
}

func (m *merging) convert(x *array.Exec, a array.Array) (_ array.Array, err error) {
	if !m.constants.IsNull() && a.DType().Kind() == dtype.KindStruct {
		if a, err = addConstants(x, a, m.constants); err != nil {
			return nil, err
		}
	}
	if a, err = conform(x, a, m.dt); err != nil {
		return nil, err
	}
	return expr.Descend(x, a, m.rest)
}

func addConstants(x *array.Exec, a array.Array, constants scalar.Scalar) (array.Array, error) {
	s, err := array.As[*array.Struct](x, a, array.All(a))
	if err != nil {
		return nil, err
	}
	dt := withConstants(a.DType(), constants)
	fields := make([]array.Array, len(dt.Fields()))
	copy(fields, s.Fields())
	for i, f := range constants.DType().Fields() {
		at, _ := dt.LookupField(f.Name)
		fields[at] = builder.NewConstant(constants.Items()[i], a.Len())
	}
	return array.NewStruct(dt, a.Len(), fields, s.Validity())
}

// converted returns the statistics of what the file stores as those of the column.
func (c *column) converted(s *compute.Stats) *compute.Stats {
	switch m := c.merged; {
	case m == nil || s == nil:
		return s
	case m.isConstant:
		return constantStats(m.value, s.Rows)
	case len(m.rest) > 0:
		return nil
	default:
		return convertStats(s, c.DType, m.dt)
	}
}

// conform returns a as values of a dtype that its own was merged into. It decodes only what has to change.
func conform(x *array.Exec, a array.Array, to dtype.DType) (array.Array, error) {
	switch from := a.DType(); {
	case from.Equal(to):
		return a, nil
	case from.Kind() == dtype.KindNull:
		return builder.NewConstant(scalar.Null(to), a.Len()), nil
	case from.SameValues(to):
		return compute.Cast(x, a, to)
	}
	c, err := array.Canonicalize(x, a, array.All(a))
	if err != nil {
		return nil, err
	}
	switch c := c.(type) {
	case *array.Struct:
		return conformFields(x, c, to)
	case *array.List:
		elements, offsets, err := compute.Flatten(x, c)
		if err == nil {
			elements, err = conform(x, elements, to.Elem())
		}
		if err != nil {
			return nil, err
		}
		return array.NewListFromOffsets(x, to, elements, offsets, c.Validity())
	case *array.FixedSizeList:
		elements, err := conform(x, c.Elements(), to.Elem())
		if err != nil {
			return nil, err
		}
		return array.NewFixedSizeList(to, c.Len(), elements, c.Validity())
	case *array.Wrapper:
		if to.Kind() == dtype.KindMap {
			entries, err := conform(x, c.Storage(), to.Storage())
			if err != nil {
				return nil, err
			}
			return array.TrustedWrap(to, entries)
		}
	}
	return compute.Cast(x, c, to)
}

func conformFields(x *array.Exec, s *array.Struct, to dtype.DType) (_ array.Array, err error) {
	own := s.DType().Fields()
	fields := make([]array.Array, len(to.Fields()))
	for i, f := range to.Fields() {
		var values array.Array = array.NewNull(s.Len())
		if i < len(own) && own[i].Name == f.Name { // names can repeat
			values = s.Fields()[i]
		} else if j, ok := s.DType().LookupField(f.Name); ok {
			values = s.Fields()[j]
		}
		if fields[i], err = conform(x, values, f.DType); err != nil {
			return nil, fmt.Errorf("column %q: %w", f.Name, err)
		}
	}
	return array.NewStruct(to, s.Len(), fields, s.Validity())
}
