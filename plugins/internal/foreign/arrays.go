package foreign

import (
	"fmt"
	"sync/atomic"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/registry"
)

// contents is a node together with its values.
type contents struct {
	values array.Array
	parts  wire.Parts
}

func (c contents) Children() (children []array.Child) {
	for i, child := range c.parts.Children {
		children = append(children, array.Child{Name: fmt.Sprint("child ", i), Array: child.Array})
	}
	return children
}

// fresh is values that have just been encoded.
type fresh struct {
	array.Base
	proxy *proxy
	contents
}

func (a *fresh) Encoding() array.Encoding { return a.proxy.encoding() }

func (a *fresh) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	return array.Canonicalize(x, a.values, rows)
}

// stored is a node of a file. Only the other end knows the dtypes and lengths of its children, so they are read as it decodes.
type stored struct {
	array.Base
	proxy   *proxy
	node    *wire.Node
	buffers []wire.Buffer
	// x is only to fork from, where a method is given no Exec.
	x     *array.Exec
	calls atomic.Int32
	whole array.Lazy[contents]
}

func (p *proxy) read(x *array.Exec, n *wire.Node) (array.Array, error) {
	return &stored{Base: array.NewBase(n.DType, n.Len), proxy: p, node: n, buffers: n.Buffers(), x: x.Fork()}, n.Err()
}

func (a *stored) Encoding() array.Encoding { return a.proxy.encoding() }

// Decode has the node's buffers sent with each call. So it asks for just the rows only while they
// are few and the calls too, or if the first call wants all. Otherwise it decodes everything once.
func (a *stored) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	const fewRows, fewCalls = 512, 2 // fewer rows than a scan's batch
	if _, done := a.whole.Peek(); !done {
		calls := a.calls.Add(1)
		few := a.proxy.description.DecodesRows && rows.Len() <= min(fewRows, a.Len()/2) && calls <= fewCalls
		if few || calls == 1 && rows.Len() == a.Len() {
			c, err := a.decode(x, rows)
			return c.values, err
		}
	}
	c, err := a.whole.Get(x, a.decodeWhole)
	if err != nil {
		return nil, err
	}
	return array.Canonicalize(x, c.values, rows)
}

func (a *stored) decodeWhole(x *array.Exec) (contents, error) { return a.decode(x, array.All(a)) }

func (a *stored) decode(x *array.Exec, rows array.Rows) (c contents, err error) {
	n := a.node
	c.parts = wire.Parts{ID: n.ID, Metadata: n.Metadata, Buffers: a.buffers, Children: make([]wire.Child, n.NumChildren())}
	c.values, err = a.proxy.decode(x, &Stored{
		ID: n.ID, Metadata: n.Metadata, Buffers: a.buffers, Children: n.NumChildren(),
		DType: n.DType, Len: n.Len, Rows: rows, Registry: registryOf(n.Resolver()), File: n.Resolver(),
		Child: func(_ *array.Exec, need Need) (array.Array, error) {
			// The child is kept with the parts, so it is read with their memory.
			child, err := n.LateChild(x, need.Index, need.DType, need.Len)
			if err != nil {
				return nil, err
			}
			c.parts.Children[need.Index].Array = child
			return array.Select(child, need.Rows), nil
		},
	})
	if err != nil {
		err = fmt.Errorf("%s: %w", n.ID, err)
	}
	return c, err
}

// Children gives none for a node that cannot be decoded.
func (a *stored) Children() []array.Child {
	c, err := a.whole.Get(a.x, a.decodeWhole)
	if err != nil {
		return nil
	}
	return c.Children()
}

// registryOf returns the registry that a resolver is or wraps. Failing that, an empty one keeps extension types opaque.
func registryOf(r wire.Resolver) *registry.Registry {
	switch r := r.(type) {
	case *registry.Registry:
		return r
	case interface{ Registry() *registry.Registry }:
		return r.Registry()
	}
	return new(registry.Registry)
}
