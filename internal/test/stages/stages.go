// Package stages has small layout plugins, for the tests of how layouts compose.
package stages

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/registry"
)

// changeFunc is its own inverse.
type changeFunc func(x *array.Exec, a array.Array) (array.Array, error)

// Passing returns the stage and the edition "passing", which hand rows on and say so.
func Passing() registry.Plugin {
	return plugin("passing", true, func(_ *array.Exec, a array.Array) (array.Array, error) { return a, nil })
}

// Negating returns the stage and the edition "negating", which invert the bits of integers. It may claim that it does not.
func Negating(claimsSame bool) registry.Plugin {
	return plugin("negating", claimsSame, func(x *array.Exec, a array.Array) (array.Array, error) {
		if !a.DType().IsInteger() {
			return a, nil
		}
		values, err := array.As[array.Fixed](x, a, array.All(a))
		if err != nil {
			return nil, err
		}
		inverted := make([]byte, len(values.Data()))
		for i, b := range values.Data() {
			inverted[i] = ^b
		}
		return array.NewFixed(a.DType(), inverted, values.Validity())
	})
}

func plugin(name string, claimsSame bool, change changeFunc) registry.Plugin {
	id := format.LayoutID("test." + name)
	open := func(n *layout.Node) (_ layout.Layout, err error) {
		l := reader{change: change}
		if claimsSame {
			l.child, err = n.OpenSame(0, "data", 0, n.Len())
		} else {
			l.child, err = n.OpenRows(0, "data", n.DType, 0, n.Len())
		}
		return l, err
	}
	start := func(env layout.Env, dt dtype.DType) (layout.Writer, error) {
		next, err := env.Next(dt)
		return writer{id, next, change}, err
	}
	return registry.Plugin{
		Name:          name,
		LayoutReaders: []registry.LayoutReader{{ID: id, Open: open}},
		LayoutWriters: []registry.LayoutWriter{{Name: name, IDs: []format.LayoutID{id}, New: start}},
		Editions:      []format.Edition{{Name: name, Layouts: []format.LayoutID{id}}},
	}
}

type reader struct {
	child  *layout.Node
	change changeFunc
}

func (l reader) Read(x *array.Exec, src layout.Source, rows array.Rows) (array.Array, error) {
	a, err := l.child.Read(x, src, rows)
	if err != nil {
		return nil, err
	}
	return l.change(x, a)
}

type writer struct {
	id     format.LayoutID
	next   layout.Writer
	change changeFunc
}

func (w writer) Write(x *array.Exec, a array.Array) error {
	a, err := w.change(x, a)
	if err != nil {
		return err
	}
	return w.next.Write(x, a)
}

func (w writer) Finish(x *array.Exec) (*layout.Written, error) {
	child, err := w.next.Finish(x)
	if err != nil {
		return nil, err
	}
	return &layout.Written{ID: w.id, Len: child.Len, Children: []*layout.Written{child}}, nil
}
