package structs

import (
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
)

type writer struct {
	dt     dtype.DType
	n      int
	valid  layout.Writer
	fields []layout.Writer
}

func newWriter(env layout.Env, dt dtype.DType) (layout.Writer, error) {
	// No ID marks the validity child, but every release that reads vortex.zoned takes it.
	// For older ones a nullable struct is stored whole, and so is one with no field to count its rows.
	if len(dt.Fields()) == 0 || dt.Nullable() && !env.Enabled("vortex.zoned") {
		return env.Next(dt)
	}
	w := &writer{dt: dt, fields: make([]layout.Writer, len(dt.Fields()))}
	var err error
	if dt.Nullable() {
		w.valid, err = env.Next(dtype.Bool())
	}
	for i, f := range dt.Fields() {
		if err == nil {
			w.fields[i], err = env.Field(f.Name, f.DType)
		}
	}
	return w, err
}

func (w *writer) Write(x *array.Exec, a array.Array) error {
	s, err := array.As[*array.Struct](x, a, array.All(a))
	if err != nil {
		return err
	}
	if w.valid != nil {
		bits := s.Validity().Bits()
		if s.Validity().AllValid() {
			bits = array.All(s).Mask()
		}
		valid, err := array.NewBool(dtype.Bool(), bits, array.Validity{})
		if err == nil {
			err = w.valid.Write(x, valid)
		}
		if err != nil {
			return err
		}
	}
	for i, field := range s.Fields() {
		if err := w.WriteField(x, i, field); err != nil {
			return err
		}
	}
	return nil
}

// WriteField implements [layout.FieldWriter].
func (w *writer) WriteField(x *array.Exec, i int, a array.Array) error {
	if i == 0 {
		w.n += a.Len()
	}
	return w.named(i, w.fields[i].Write(x, a))
}

func (w *writer) named(i int, err error) error {
	if err != nil {
		return fmt.Errorf("column %q: %w", w.dt.Fields()[i].Name, err)
	}
	return nil
}

func (w *writer) Finish(x *array.Exec) (*layout.Written, error) {
	written := &layout.Written{ID: id, Len: w.n}
	if w.valid != nil {
		valid, err := w.valid.Finish(x)
		if err != nil {
			return nil, err
		}
		written.Children = append(written.Children, valid)
	}
	for i, field := range w.fields {
		child, err := field.Finish(x)
		if err == nil && child.Len != w.n {
			err = format.Invalidf("%d rows, where the first column has %d", child.Len, w.n)
		}
		if err != nil {
			return nil, w.named(i, err)
		}
		written.Children = append(written.Children, child)
	}
	written.Fields = written.Children[len(written.Children)-len(w.fields):]
	return written, nil
}
