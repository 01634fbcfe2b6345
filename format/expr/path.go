package expr

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
)

// Path is a [Column] that has been found in a dtype.
type Path struct {
	// Steps are field numbers, [IntoStorage] or [IntoElements].
	Steps []int
	// DType is that of the values. It is nullable if any struct on the way is.
	DType dtype.DType
	// Name is the column as a filter spells it.
	Name string
}

const (
	// IntoStorage is the step from an extension type to its storage.
	IntoStorage = -1
	// IntoElements makes the steps after it apply to each element of a list, or entry of a map. They give a list.
	IntoElements = -2
)

// Find returns the path of c in rows of dt.
func (c Column) Find(dt dtype.DType) (Path, error) {
	path := Path{Name: c.String()}
	lists := 0 // the levels of dt that the steps so far have entered
	for i, s := range c.steps {
		steps, found, err := s.find(dt)
		if err != nil && i > 0 {
			err = format.Invalidf("in %s: %w", Column{c.steps[:i]}, err)
		}
		if err != nil {
			return path, err
		}
		path.Steps, lists, dt = append(path.Steps, steps[min(lists, len(steps)-1):]...), len(steps)-1, found
	}
	path.DType = dt
	return path, nil
}

// find returns the step's numbers, with one for each level of lists that it enters, and the dtype that they lead to.
func (s step) find(dt dtype.DType) ([]int, dtype.DType, error) {
	switch kind := dt.Kind(); {
	case kind == dtype.KindList || kind == dtype.KindFixedSizeList || kind == dtype.KindMap:
		steps, elem, err := s.find(dt.Elem())
		if err != nil && kind == dtype.KindMap {
			err = format.Invalidf("a map has the fields key and value; write [%s] for the value of a key", operandText(s.field))
		}
		found := dtype.List(elem)
		if kind == dtype.KindFixedSizeList {
			found = dtype.FixedSizeList(elem, uint32(dt.ListSize()))
		}
		return append([]int{IntoElements}, steps...), found.WithNullable(dt.Nullable()), err
	case s.storage && kind != dtype.KindExtension:
		return nil, dt, format.Invalidf("ext_storage needs an extension type, not %s", dt)
	case s.storage:
		return []int{IntoStorage}, dt.Storage(), nil
	}
	index, err := dt.FieldIndex(s.field)
	if err != nil {
		return nil, dt, err
	}
	field := dt.Fields()[index].DType
	return []int{index}, field.WithNullable(field.Nullable() || dt.Nullable()), nil
}

// Descend follows steps down from a, and returns the values there, still encoded. They
// are null wherever a struct on the way is. Fields that the steps pass by are left untouched.
func Descend(x *array.Exec, a array.Array, steps []int) (array.Array, error) {
	for i, step := range steps {
		// Selecting from one field of thousands is cheaper than selecting from them all.
		if selection, ok := a.(*array.Selection); ok && step >= 0 && selection.Child().Encoding() == "struct" && array.IsCanonical(selection.Child()) {
			field, err := Descend(x, selection.Child(), steps[i:i+1])
			if err != nil {
				return nil, err
			}
			a = array.Select(field, selection.Rows())
			continue
		}
		c, err := array.Canonicalize(x, a, array.All(a))
		if err != nil {
			return nil, err
		}
		if step == IntoElements {
			return descendElements(x, c, steps[i:])
		}
		if w, ok := c.(*array.Wrapper); ok && step == IntoStorage {
			a = w.Storage()
			continue
		}
		s, ok := c.(*array.Struct)
		if !ok || step < 0 || step >= len(s.Fields()) {
			return nil, format.Invalidf("%s has no field %d", a.DType(), step)
		}
		if a = s.Fields()[step]; s.DType().Nullable() {
			if a, err = array.NewMasked(a, s.Validity().AsArray()); err != nil {
				return nil, err
			}
		}
	}
	return a, nil
}

// descendElements is Descend for a canonical array and steps that start with [IntoElements].
func descendElements(x *array.Exec, a array.Array, steps []int) (array.Array, error) {
	nullable := a.DType().Nullable()
	switch a := a.(type) {
	case *array.Wrapper:
		return Descend(x, a.Storage(), steps)
	case *array.List:
		a = a.Trim()
		elements, err := Descend(x, a.Elements(), steps[1:])
		if err != nil {
			return nil, err
		}
		return array.NewList(dtype.List(elements.DType()).WithNullable(nullable), elements, a.Offsets(), a.Sizes(), a.Validity())
	case *array.FixedSizeList:
		elements, err := Descend(x, a.Elements(), steps[1:])
		if err != nil {
			return nil, err
		}
		dt := dtype.FixedSizeList(elements.DType(), uint32(a.DType().ListSize()))
		return array.NewFixedSizeList(dt.WithNullable(nullable), a.Len(), elements, a.Validity())
	}
	return nil, format.Invalidf("%s has no elements", a.DType())
}
