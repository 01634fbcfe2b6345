package reader

import (
	"cmp"
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/expr"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/plugins/exttype/temporal"
)

// namedType is the dtype of one of several tables.
type namedType struct {
	name string
	dt   dtype.DType
}

// mergeAll returns the dtype that holds the rows of all the tables, as [Union] defines it.
func mergeAll(tables []namedType) (dtype.DType, error) {
	all, err := newMerger(tables)
	if err != nil {
		return dtype.DType{}, err
	}
	return all.result(), nil
}

func newMerger(tables []namedType) (*merger, error) {
	if len(tables) == 0 {
		return nil, format.Corruptf("every file is damaged")
	}
	var all merger
	for i, t := range tables {
		if i > 0 && t.dt.Equal(tables[i-1].dt) {
			continue
		}
		clash := all.add(t.dt)
		if clash == nil {
			continue
		}
		for _, earlier := range tables[:i] {
			var pair merger
			if own := cmp.Or(pair.add(earlier.dt), pair.add(t.dt)); own != nil {
				return nil, own.between(earlier.name, t.name)
			}
		}
		return nil, clash.between("the files before it", t.name)
	}
	return &all, nil
}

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

// merger widens a dtype one table at a time, in steps that grow only with that table.
type merger struct {
	// dt is the type so far, or for a nested one the first.
	dt             dtype.DType
	nullable       bool
	count          int // the types added that are not the null type
	unsorted       bool
	elem           *merger
	fields         []*mergedField
	byName         map[string]*mergedField
	repeatedColumn *string
}

type mergedField struct {
	merger
	name string
	// seen counts the structs that had it, and last is the number of the latest of those.
	seen, last int
}

func (m *merger) add(dt dtype.DType) *clash {
	if m.nullable = m.nullable || dt.Nullable(); dt.Kind() == dtype.KindNull {
		return nil
	}
	if m.count++; m.count == 1 {
		m.dt, m.elem, m.byName = dt, new(merger), map[string]*mergedField{}
	}
	switch kind := dt.Kind(); {
	case kind == dtype.KindStruct && kind == m.dt.Kind():
		return m.addFields(dt)
	case dt.Elem().Kind() != dtype.KindNull || kind == dtype.KindList || kind == dtype.KindFixedSizeList:
		m.unsorted = m.unsorted || !dt.KeysSorted()
		if kind == m.dt.Kind() && dt.ListSize() == m.dt.ListSize() && m.elem.add(dt.Elem()) == nil {
			return nil
		}
	default:
		if wider, ok := widen(m.dt, dt); ok {
			m.dt = wider
			return nil
		}
	}
	return &clash{a: m.dt, b: dt}
}

// widen is [compute.Common], but it turns no date into a timestamp, and moves nothing to another zone.
func widen(a, b dtype.DType) (dtype.DType, bool) {
	s, _ := temporal.Of(a)
	t, _ := temporal.Of(b)
	wider, ok := compute.Common(a, b)
	return wider, ok && s.ID() == t.ID() && s.Zone() == t.Zone()
}

func (m *merger) addFields(dt dtype.DType) *clash {
	// Fields of one name can be matched only if all the tables have the same fields in the same order.
	inOrder := m.count > 1 && slices.EqualFunc(m.fields, dt.Fields(), func(f *mergedField, g dtype.Field) bool { return f.name == g.Name })
	if m.repeatedColumn != nil && !inOrder {
		return &clash{path: []string{*m.repeatedColumn}, repeated: true}
	}
	for i, f := range dt.Fields() {
		field := m.byName[f.Name]
		switch repeated := field != nil && field.last == m.count; {
		case inOrder:
			field = m.fields[i]
		case repeated && m.count > 1:
			return &clash{path: []string{f.Name}, repeated: true}
		case repeated:
			m.repeatedColumn = &f.Name
			fallthrough
		case field == nil:
			field = &mergedField{name: f.Name}
			m.fields, m.byName[f.Name] = append(m.fields, field), field
		}
		field.seen, field.last = field.seen+1, m.count
		if c := field.add(f.DType); c != nil {
			c.path = slices.Insert(c.path, 0, f.Name)
			return c
		}
	}
	return nil
}

func (m *merger) result() dtype.DType {
	dt := m.dt
	switch dt.Kind() {
	case dtype.KindStruct:
		fields := make([]dtype.Field, len(m.fields))
		for i, f := range m.fields {
			own := f.result()
			fields[i] = dtype.Field{Name: f.name, DType: own.WithNullable(own.Nullable() || f.seen < m.count)}
		}
		dt = dtype.Struct(fields...)
	case dtype.KindList, dtype.KindFixedSizeList:
		dt, _ = dt.MapChildren(func(dtype.DType) (dtype.DType, error) { return m.elem.result(), nil })
	case dtype.KindMap:
		entry := m.elem.result().Fields()
		dt, _ = dtype.Map(entry[0].DType, entry[1].DType, !m.unsorted) // no key was nullable
	default:
	}
	return dt.WithNullable(m.nullable)
}

// lacked adds to paths those of the fields that some table lacks.
func (m *merger) lacked(above string, paths map[string]bool) map[string]bool {
	for _, f := range m.fields {
		if f.seen < m.count {
			paths[above+f.name] = true
		}
		f.lacked(above+f.name+".", paths)
	}
	if m.elem != nil {
		m.elem.lacked(above, paths)
	}
	return paths
}

// withConstants returns the dtype of a file's rows with the columns of a [Part]'s constants.
func withConstants(dt dtype.DType, constants scalar.Scalar) dtype.DType {
	if constants.IsNull() || dt.Kind() != dtype.KindStruct {
		return dt
	}
	fields := slices.Clone(dt.Fields())
	for _, f := range constants.DType().Fields() {
		if i, ok := dt.LookupField(f.Name); ok {
			fields[i] = f
		} else {
			fields = append(fields, f)
		}
	}
	return dtype.Struct(fields...).WithNullable(dt.Nullable())
}
