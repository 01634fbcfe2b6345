package expr

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
)

// Path is a [Column] that has been found in a dtype.
type Path struct {
	// Steps are field numbers, or [IntoStorage].
	Steps []int
	// DType is that of the values. It is nullable if any struct on the way is.
	DType dtype.DType
	// Name is the column as a filter spells it.
	Name string
}

// IntoStorage is the step from an extension type to its storage.
const IntoStorage = -1

// Find returns the path of c in rows of dt.
func (c Column) Find(dt dtype.DType) (Path, error) {
	path := Path{Name: c.String()}
	for i, s := range c.steps {
		if s.storage {
			if dt.Kind() != dtype.KindExtension {
				return path, format.Invalidf("ext_storage needs an extension type, but %s is %s", Column{c.steps[:i]}, dt)
			}
			path.Steps, dt = append(path.Steps, IntoStorage), dt.Storage()
			continue
		}
		index, err := dt.FieldIndex(s.field)
		if err != nil && i > 0 {
			err = format.Invalidf("in %s: %w", Column{c.steps[:i]}, err)
		}
		if err != nil {
			return path, err
		}
		field := dt.Fields()[index].DType
		path.Steps, dt = append(path.Steps, index), field.WithNullable(field.Nullable() || dt.Nullable())
	}
	path.DType = dt
	return path, nil
}

// Descend follows steps down from a, and returns the values there, still encoded. They
// are null wherever a struct on the way is.
func Descend(x *array.Exec, a array.Array, steps []int) (array.Array, error) {
	for _, step := range steps {
		c, err := array.Canonicalize(x, a, array.All(a))
		if err != nil {
			return nil, err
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
