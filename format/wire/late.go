package wire

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
)

// LateChild is [Node.Child] for an array that learns the dtypes of its children only as it
// decodes. It may be called after the [ReadFunc] has returned, and from many goroutines.
func (n *Node) LateChild(x *array.Exec, i int, dt dtype.DType, length int) (array.Array, error) {
	late := *n
	late.x = x
	child := late.Child(i, dt, length)
	return child, late.err
}

// Resolver returns what finds the readers of the node's children, which is usually a registry.
func (n *Node) Resolver() Resolver { return n.resolver }
