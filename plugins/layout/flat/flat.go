// Package flat is the layout of one array in one segment.
//
//	vortex.flat
//	segments  the array
//
// Its metadata may repeat the segment's trailer, which we ignore.
package flat

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/builder"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/registry"
)

const id format.LayoutID = "vortex.flat"

// Plugin returns the reader, and the stage "flat", which ends a stack.
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:          "layout/flat",
		LayoutReaders: []registry.LayoutReader{{ID: id, Open: open}},
		LayoutWriters: []registry.LayoutWriter{{Name: "flat", IDs: []format.LayoutID{id}, New: newWriter}},
	}
}

type flat struct{ node *layout.Node }

func open(n *layout.Node) (layout.Layout, error) { return flat{n}, n.Expect(0, 1) }

func (l flat) Read(x *array.Exec, src layout.Source, rows array.Rows) (array.Array, error) {
	a, err := src.Array(x, l.node, 0)
	if err != nil {
		return nil, err
	}
	return array.Select(a, rows), nil
}

// Aside stores an array that is not a column's rows, such as a dictionary,
// and returns its node. The memory of a belongs to x.
func Aside(x *array.Exec, env layout.Env, a array.Array) (*layout.Written, error) {
	segment, err := env.StoreAside(x, a)
	return &layout.Written{ID: id, Len: a.Len(), Segments: []uint32{segment}}, err
}

// Index is [Aside] for an array that only helps to skip rows, such as a zone map.
func Index(x *array.Exec, env layout.Env, a array.Array) (*layout.Written, error) {
	stack, ok := env.(layout.Stack)
	if !ok {
		return Aside(x, env, a)
	}
	segment, err := stack.StoreIndex(x, a)
	return &layout.Written{ID: id, Len: a.Len(), Segments: []uint32{segment}}, err
}

// writer joins all that it is given into one segment.
type writer struct {
	env    layout.Env
	dt     dtype.DType
	memory *array.Exec
	parts  []array.Array
}

func newWriter(env layout.Env, dt dtype.DType) (layout.Writer, error) {
	return &writer{env: env, dt: dt}, nil
}

func (w *writer) Write(x *array.Exec, a array.Array) error {
	if w.memory == nil {
		w.memory = x.Fork()
	}
	w.memory.Hold(x)
	w.parts = append(w.parts, a)
	return nil
}

func (w *writer) Finish(x *array.Exec) (*layout.Written, error) {
	if w.memory == nil {
		w.memory = x.Fork()
	}
	defer w.memory.Release()
	a, err := builder.Chunks(w.dt, w.parts...)
	if err == nil && len(w.parts) != 1 {
		a, err = builder.Concat(w.memory, w.dt, w.parts...)
	}
	if err != nil {
		return nil, err
	}
	segment, err := w.env.Store(w.memory, a)
	return &layout.Written{ID: id, Len: a.Len(), Segments: []uint32{segment}}, err
}
