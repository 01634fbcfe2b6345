package reader

import (
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
)

// clash is a place where two dtypes cannot be merged.
type clash struct {
	path []string
	a, b dtype.DType
	// repeated says that the trouble is two fields with the name that ends the path.
	repeated bool
}

func (c *clash) between(first, second string) error {
	switch column := expr.Col(c.path...); {
	case c.repeated:
		return format.Invalidf("the columns of %s and %s cannot be matched by name: %s is there twice", first, second, column)
	case len(c.path) == 0:
		return format.Invalidf("the rows are %s in %s but %s in %s", c.a, first, c.b, second)
	default:
		return format.Invalidf("column %s is %s in %s but %s in %s", column, c.a, first, c.b, second)
	}
}

// merge returns the dtype that holds the values of both a and b, as [Union] defines it.
func merge(a, b dtype.DType) (dtype.DType, *clash) {
	if a.Kind() == dtype.KindStruct && b.Kind() == dtype.KindStruct && !sameNames(a, b) {
		return mergeByName(a, b)
	}
	return mergeInOrder(a, b, merge)
}

// mergeElements is merge within lists and maps, where structs must have the same fields.
func mergeElements(a, b dtype.DType) (dtype.DType, *clash) { return mergeInOrder(a, b, mergeElements) }

func mergeInOrder(a, b dtype.DType, mergeFields func(a, b dtype.DType) (dtype.DType, *clash)) (dtype.DType, *clash) {
	nullable := a.Nullable() || b.Nullable()
	switch {
	case a.Kind() == dtype.KindNull:
		return b.AsNullable(), nil
	case b.Kind() == dtype.KindNull || a.AsNullable().Equal(b.AsNullable()):
		return a.WithNullable(nullable || b.Kind() == dtype.KindNull), nil
	case a.Kind() != b.Kind():
	case a.Kind() == dtype.KindStruct && sameNames(a, b):
		fields := slices.Clone(a.Fields())
		for i, f := range b.Fields() {
			var c *clash
			if fields[i].DType, c = mergeFields(fields[i].DType, f.DType); c != nil {
				return a, c.within(f.Name)
			}
		}
		return dtype.Struct(fields...).WithNullable(nullable), nil
	case a.Kind() == dtype.KindList, a.Kind() == dtype.KindFixedSizeList && a.ListSize() == b.ListSize():
		if elem, c := mergeElements(a.Elem(), b.Elem()); c == nil {
			merged, _ := a.MapChildren(func(dtype.DType) (dtype.DType, error) { return elem, nil })
			return merged.WithNullable(nullable), nil
		}
	case a.Kind() == dtype.KindMap:
		if entry, c := mergeElements(a.Elem(), b.Elem()); c == nil {
			if merged, err := dtype.Map(entry.Fields()[0].DType, entry.Fields()[1].DType, a.KeysSorted() && b.KeysSorted()); err == nil {
				return merged.WithNullable(nullable), nil
			}
		}
	}
	return a, &clash{a: a, b: b}
}

func mergeByName(a, b dtype.DType) (dtype.DType, *clash) {
	inA, inB := fieldNumbers(a), fieldNumbers(b)
	fields := slices.Clone(a.Fields())
	for i, f := range fields {
		other := dtype.Null()
		if j, ok := inB[f.Name]; ok {
			other = b.Fields()[j].DType
		}
		var c *clash
		if fields[i].DType, c = merge(f.DType, other); inA[f.Name] != i {
			c = &clash{repeated: true}
		}
		if c != nil {
			return a, c.within(f.Name)
		}
	}
	for j, f := range b.Fields() {
		if inB[f.Name] != j {
			return a, &clash{path: []string{f.Name}, repeated: true}
		}
		if _, ok := inA[f.Name]; !ok {
			fields = append(fields, dtype.Field{Name: f.Name, DType: f.DType.AsNullable()})
		}
	}
	return dtype.Struct(fields...).WithNullable(a.Nullable() || b.Nullable()), nil
}

func (c *clash) within(field string) *clash {
	c.path = slices.Insert(c.path, 0, field)
	return c
}

func sameNames(a, b dtype.DType) bool {
	return slices.EqualFunc(a.Fields(), b.Fields(), func(f, g dtype.Field) bool { return f.Name == g.Name })
}

func fieldNumbers(dt dtype.DType) map[string]int {
	numbers := make(map[string]int, len(dt.Fields()))
	for i, f := range dt.Fields() {
		numbers[f.Name] = i
	}
	return numbers
}

// translate returns the path in a file's dtype that matches one in a table's, if the file has values there.
func translate(path expr.Path, table, file dtype.DType) (own expr.Path, found bool) {
	for i, step := range path.Steps {
		if file.Kind() == dtype.KindNull {
			return own, false
		}
		if step == expr.IntoElements { // structs within lists have the same fields in every file
			return expr.Path{Steps: append(own.Steps, path.Steps[i:]...), DType: path.DType, Name: path.Name}, true
		}
		if step == expr.IntoStorage {
			table, file = table.Storage(), file.Storage()
		} else {
			field, fields := table.Fields()[step], file.Fields()
			if step >= len(fields) || fields[step].Name != field.Name {
				step = slices.IndexFunc(fields, func(f dtype.Field) bool { return f.Name == field.Name })
			}
			if step < 0 {
				return own, false
			}
			table, file = field.DType, fields[step].DType.WithNullable(fields[step].DType.Nullable() || file.Nullable())
		}
		own.Steps = append(own.Steps, step)
	}
	own.Name, own.DType = path.Name, file
	return own, file.Kind() != dtype.KindNull
}

// columnsOf returns the way to find a table's columns in the file, which is the table or part of it.
func (f *File) columnsOf(table dtype.DType) func(expr.Path) *column {
	if table.Equal(f.dt) {
		return f.column
	}
	return func(path expr.Path) *column {
		c := &column{Path: path}
		if own, found := translate(path, table, f.dt); found {
			c = f.column(own)
		}
		c.merged = &path.DType
		return c
	}
}

// conform returns a as values of a dtype that its own was merged into.
func conform(x *array.Exec, a array.Array, to dtype.DType) (array.Array, error) {
	switch from := a.DType(); {
	case from.Equal(to):
		return a, nil
	case from.Kind() == dtype.KindNull:
		return builder.NewConstant(scalar.Null(to), a.Len()), nil
	case from.Kind() != dtype.KindStruct:
		return compute.Cast(x, a, to)
	}
	s, err := array.As[*array.Struct](x, a, array.All(a))
	if err != nil {
		return nil, err
	}
	inOrder, numbers := sameNames(s.DType(), to), fieldNumbers(s.DType())
	fields := make([]array.Array, len(to.Fields()))
	for i, f := range to.Fields() {
		var values array.Array = array.NewNull(a.Len())
		if inOrder { // names can repeat
			values = s.Fields()[i]
		} else if j, ok := numbers[f.Name]; ok {
			values = s.Fields()[j]
		}
		if fields[i], err = conform(x, values, f.DType); err != nil {
			return nil, err
		}
	}
	return array.NewStruct(to, a.Len(), fields, s.Validity())
}

func allNull(rows int64) *compute.Stats { return &compute.Stats{Rows: rows, Nulls: rows} }
