package wire

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
)

// DeferredChild is [Node.Child] for a child that its siblings do not depend on. If it cannot be read,
// the error comes when it is decoded, and so only to those who need it. So does the fetching of its bytes.
func (n *Node) DeferredChild(i int, dt dtype.DType, length int) array.Array {
	if n.err != nil || i < 0 || i >= n.NumChildren() || length < 0 {
		return n.Child(i, dt, length)
	}
	if n.fetch != nil {
		return &unread{Base: array.NewBase(dt, length), parent: n, tree: n.tree.Children[i]}
	}
	child := n.Child(i, dt, length)
	if n.err != nil && n.x.Context().Err() == nil {
		child, n.err = &unreadable{array.NewBase(dt, length), n.err}, nil
	}
	return child
}

type unreadable struct {
	array.Base
	err error
}

func (unreadable) Encoding() array.Encoding { return "unreadable" }

func (a unreadable) Decode(*array.Exec, array.Rows) (array.Array, error) { return nil, a.err }

// unread is a node that is read when it is first decoded.
type unread struct {
	array.Base
	parent *Node
	tree   *Tree
	array  array.Lazy[array.Array]
}

func (*unread) Encoding() array.Encoding { return "unread" }

func (a *unread) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	read, err := a.array.Get(x, a.read)
	if err != nil {
		return nil, err
	}
	return array.Select(read, rows), nil
}

func (a *unread) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	read, err := a.array.Get(x, a.read)
	if err != nil {
		return array.Validity{}, err
	}
	return array.DecodeValidity(x, read, rows)
}

func (a *unread) read(x *array.Exec) (array.Array, error) {
	return ReadPartly(x, a.parent.resolver, a.tree, a.DType(), a.Len(), a.parent.fetch)
}

func (a *unread) DecodeInto(x *array.Exec, rows array.Rows, sink array.Sink) (array.Validity, error) {
	inner, err := a.array.Get(x, a.read)
	if err != nil {
		return array.Validity{}, err
	}
	return array.DecodeInto(x, inner, rows, sink)
}
