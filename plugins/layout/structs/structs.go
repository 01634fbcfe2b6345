// Package structs is the layout that keeps each field of a struct apart.
//
//	vortex.struct
//	children  the validity, as non-nullable bools, if the dtype is nullable; then the fields
//
// Old releases have no validity child, and refuse one.
package structs

import (
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/registry"
)

const id format.LayoutID = "vortex.struct"

// Plugin returns the reader, and the stage "struct", which starts the stack again for each field.
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:          "layout/struct",
		LayoutReaders: []registry.LayoutReader{{ID: id, Open: open}},
		LayoutWriters: []registry.LayoutWriter{{Name: "struct", IDs: []format.LayoutID{id}, New: newWriter, Borrows: true}},
	}
}

type structs struct {
	dt     dtype.DType
	valid  *layout.Node
	fields []*layout.Node
}

func open(n *layout.Node) (layout.Layout, error) {
	l := &structs{dt: n.DType, fields: make([]*layout.Node, len(n.DType.Fields()))}
	first := len(n.Stored.Children) - len(l.fields)
	if n.DType.Kind() != dtype.KindStruct || first != 0 && (first != 1 || !n.DType.Nullable()) {
		return nil, format.Corruptf("%d children for %s", len(n.Stored.Children), n.DType)
	}
	var err error
	if first == 1 {
		l.valid, err = n.OpenRows(0, "validity", dtype.Bool(), 0, n.Len())
	}
	for i, f := range n.DType.Fields() {
		if err == nil {
			l.fields[i], err = n.OpenRows(first+i, f.Name, f.DType, 0, n.Len())
		}
	}
	return l, err
}

func (l *structs) Field(i int) *layout.Node { return l.fields[i] }
func (l *structs) Valid() *layout.Node      { return l.valid }

func (l *structs) Read(x *array.Exec, src layout.Source, rows array.Rows) (array.Array, error) {
	var validity array.Validity
	if l.valid != nil {
		valid, err := l.valid.Read(x, src, rows)
		if err == nil {
			validity, err = array.ValidityFrom(x, valid, array.All(valid))
		}
		if err != nil {
			return nil, err
		}
	}
	fields := make([]array.Array, len(l.fields))
	for i, field := range l.fields {
		var err error
		if fields[i], err = field.Read(x, src, rows); err != nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
	}
	return array.NewStruct(l.dt, rows.Len(), fields, validity)
}
