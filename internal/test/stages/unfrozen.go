package stages

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/layout/flat"
	"github.com/vortex/vortex/registry"
)

// Unfrozen returns the edition "unfrozen" and the stages "list" and "indexed". They write the two layouts
// of Rust Vortex that we otherwise only read, and that its Python package reads but does not write.
func Unfrozen() registry.Plugin {
	return registry.Plugin{
		Name:          "unfrozen",
		LayoutWriters: []registry.LayoutWriter{{Name: "list", New: newListWriter}, {Name: "indexed", New: newIndexedWriter}},
		Editions:      []format.Edition{{Name: "unfrozen", Layouts: []format.LayoutID{"vortex.list", "vortex.indexed"}}},
	}
}

type listWriter struct {
	// children are the elements, the offsets and perhaps the validity.
	children []layout.Writer
	started  bool
	elements uint64
}

func newListWriter(env layout.Env, dt dtype.DType) (layout.Writer, error) {
	if dt.Kind() != dtype.KindList {
		return env.Next(dt)
	}
	dtypes := []dtype.DType{dt.Elem(), dtype.U64.DType()}
	if dt.Nullable() {
		dtypes = append(dtypes, dtype.Bool())
	}
	w := new(listWriter)
	for _, dt := range dtypes {
		child, err := env.Next(dt)
		if err != nil {
			return nil, err
		}
		w.children = append(w.children, child)
	}
	return w, nil
}

func (w *listWriter) start(x *array.Exec) error {
	if w.started {
		return nil
	}
	w.started = true
	return w.children[1].Write(x, array.FromSlice([]uint64{0}))
}

func (w *listWriter) Write(x *array.Exec, a array.Array) error {
	lists, err := array.As[*array.List](x, a, array.All(a))
	if err != nil {
		return err
	}
	elements, offsets, err := compute.Flatten(x, lists)
	if err == nil {
		elements, err = array.DecodeAll(x, elements)
	}
	if err == nil {
		err = w.start(x)
	}
	if err != nil {
		return err
	}
	ends := make([]uint64, a.Len())
	for i := range ends {
		ends[i] = w.elements + uint64(offsets[i+1])
	}
	w.elements += uint64(elements.Len())
	valid, err := array.NewBool(dtype.Bool(), lists.Validity().Mask(array.All(a).Mask()), array.Validity{})
	for i, part := range []array.Array{elements, array.FromSlice(ends), valid}[:len(w.children)] {
		if err == nil && part.Len() > 0 {
			err = w.children[i].Write(x, part)
		}
	}
	return err
}

func (w *listWriter) Finish(x *array.Exec) (*layout.Written, error) {
	if err := w.start(x); err != nil {
		return nil, err
	}
	written := &layout.Written{ID: "vortex.list", Metadata: wire.Message{}.PType(1, dtype.U64.DType())}
	for _, child := range w.children {
		finished, err := child.Finish(x)
		if err != nil {
			return nil, err
		}
		written.Children = append(written.Children, finished)
	}
	written.Len = written.Children[1].Len - 1
	return written, nil
}

// indexedWriter adds one index, of a kind that nobody knows.
type indexedWriter struct {
	layout.Writer
	env layout.Env
}

func newIndexedWriter(env layout.Env, dt dtype.DType) (layout.Writer, error) {
	next, err := env.Next(dt)
	return indexedWriter{next, env}, err
}

func (w indexedWriter) Finish(x *array.Exec) (*layout.Written, error) {
	data, err := w.Writer.Finish(x)
	if err != nil {
		return nil, err
	}
	index, err := flat.Aside(x, w.env, array.NewNull(1))
	nullType := wire.Message{}.Bytes(1, nil)
	metadata := wire.Message{1}.Bytes(1, wire.Message{}.Bytes(1, []byte("test.unknown")).Bytes(3, nullType))
	return &layout.Written{ID: "vortex.indexed", Len: data.Len, Metadata: metadata, Children: []*layout.Written{data, index}}, err
}
