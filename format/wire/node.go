package wire

import (
	"fmt"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
)

// ReadFunc turns a node into an array of the node's dtype and length, in any
// encoding. It checks structure at once (counts, lengths, metadata) and leaves values
// to be checked when they are decoded. The array may share the node's memory.
type ReadFunc func(x *array.Exec, n *Node) (array.Array, error)

// Resolver finds the read plugin of a wire ID. A registry is one.
type Resolver interface {
	ArrayReader(id format.WireID) (ReadFunc, error)
}

// Node is a stored node as a read plugin sees it. None of it can be trusted.
//
// Its methods record the first error and return zero values from then on, so a
// plugin takes what it needs and then checks [Node.Err] once.
type Node struct {
	ID       format.WireID
	DType    dtype.DType
	Len      int
	Metadata []byte

	tree     *Tree
	x        *array.Exec
	resolver Resolver
	fetch    FetchFunc // nil if the buffers are in memory
	err      error
}

// Read turns a tree into n values of dt.
func Read(x *array.Exec, r Resolver, t *Tree, dt dtype.DType, n int) (array.Array, error) {
	return ReadPartly(x, r, t, dt, n, nil)
}

// read reads a tree of the same segment as n.
func (n *Node) read(t *Tree, dt dtype.DType, length int) (array.Array, error) {
	read, err := n.resolver.ArrayReader(t.ID)
	if err != nil {
		return nil, err
	}
	node := &Node{ID: t.ID, DType: dt, Len: length, Metadata: t.Metadata, tree: t, x: n.x, resolver: n.resolver, fetch: n.fetch}
	a, err := read(n.x, node)
	if node.err != nil {
		err = node.err
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", t.ID, format.Stored(err))
	case a == nil || a.Len() != length || !a.DType().Equal(dt):
		return nil, format.Corruptf("%s does not hold %d values of %s", t.ID, length, dt)
	}
	return a, nil
}

// Err returns the first error that a method of the node, or of its [Node.Fields], met.
func (n *Node) Err() error { return n.err }

// Require records that the node is corrupt, for the given reason, unless ok.
func (n *Node) Require(ok bool, reason string, args ...any) {
	if !ok && n.err == nil {
		n.err = format.Corruptf(reason, args...)
	}
}

// RequireDType is [Node.Require] for the reason that the node's dtype is, for example, "not an integer type".
// It spares each node the allocation that passing the dtype to Require takes.
func (n *Node) RequireDType(ok bool, is string) {
	if !ok {
		n.Require(false, "%s is %s", n.DType, is)
	}
}

// Expect requires the given number of buffers, and from minChildren to maxChildren children.
func (n *Node) Expect(buffers, minChildren, maxChildren int) {
	n.Require(n.NumBuffers() == buffers, "%d buffers where %d are expected", n.NumBuffers(), buffers)
	n.Require(minChildren <= n.NumChildren() && n.NumChildren() <= maxChildren,
		"%d children where %d to %d are expected", n.NumChildren(), minChildren, maxChildren)
}

// Fields parses the metadata as a protobuf message.
func (n *Node) Fields() Fields { return parseFields(n.Metadata, &n.err) }

// NumBuffers returns the number of buffers.
func (n *Node) NumBuffers() int { return len(n.tree.Buffers) }

// NumChildren returns the number of children.
func (n *Node) NumChildren() int { return len(n.tree.Children) }

// Ranged returns buffer i without fetching it.
func (n *Node) Ranged(i int) Ranged {
	if n.Require(0 <= i && i < n.NumBuffers(), "buffer %d is missing", i); n.err != nil {
		return Ranged{}
	}
	return Ranged{n.tree.Buffers[i].Bytes, n.fetch}
}

// RangedValues is [Node.Ranged] for a buffer that must hold exactly count values of the given width.
func (n *Node) RangedValues(i, count, width int) Ranged {
	b := n.Ranged(i)
	if width <= 0 || b.Len()%width != 0 || b.Len()/width != count {
		n.Require(false, "a buffer of %d bytes for %d values of %d bytes", b.Len(), count, width)
		return Ranged{}
	}
	return b
}

// Buffer returns buffer i, which must not be changed. It may be at any address.
func (n *Node) Buffer(i int) []byte { return n.whole(n.Ranged(i)) }

// Values returns buffer i, which must hold exactly count values of the given width.
func (n *Node) Values(i, count, width int) []byte { return n.whole(n.RangedValues(i, count, width)) }

func (n *Node) whole(b Ranged) (data []byte) {
	if n.err == nil {
		data, n.err = b.All()
	}
	if n.err != nil {
		return nil
	}
	return data
}

// Buffers returns every buffer with its alignment, for a plugin that passes them on. They must not be changed.
func (n *Node) Buffers() []Buffer {
	for i := range n.tree.Buffers {
		n.Buffer(i)
	}
	return n.tree.Buffers
}

// Child reads child i as length values of dt. It returns nil after an error.
func (n *Node) Child(i int, dt dtype.DType, length int) array.Array {
	if n.Require(0 <= i && i < n.NumChildren() && length >= 0, "child %d is missing, or too long", i); n.err != nil {
		return nil
	}
	var child array.Array
	child, n.err = n.read(n.tree.Children[i], dt, length)
	return child
}

// Inner reads the node that this one disguises, as by compressing its buffers. That node
// has this one's dtype and length, its first children, and another ID. It returns nil after an error.
func (n *Node) Inner(id format.WireID, metadata []byte, buffers []Buffer, children int) array.Array {
	n.Require(0 <= children && children <= n.NumChildren(), "%d inner children of %d", children, n.NumChildren())
	if n.Require(id != n.ID, "it holds another of its kind"); n.err != nil {
		return nil
	}
	var inner array.Array
	inner, n.err = n.read(&Tree{id, metadata, buffers, n.tree.Children[:children]}, n.DType, n.Len)
	return inner
}

// Valid reads child i, if there is one, as the node's validity: a bool array that is
// true for valid rows, and still encoded. Nil stands for no nulls. Under a dtype that
// is not nullable, the child must say that all rows are valid.
func (n *Node) Valid(i int) array.Array {
	if i >= n.NumChildren() {
		return nil
	}
	valid := n.Child(i, dtype.Bool(), n.Len)
	if n.DType.Nullable() {
		return valid
	}
	v := n.decodeValidity(valid)
	n.Require(v.AllValid(), "nulls in non-nullable %s", n.DType)
	return nil
}

// Validity is [Node.Valid], decoded.
func (n *Node) Validity(i int) array.Validity { return n.decodeValidity(n.Valid(i)) }

func (n *Node) decodeValidity(valid array.Array) (v array.Validity) {
	if n.err == nil {
		v, n.err = array.ValidityFrom(n.x, valid, array.Range(0, n.Len))
	}
	return v
}

// Scalar parses data, the node's metadata or one of its buffers, as a value of dt.
func (n *Node) Scalar(data []byte, dt dtype.DType) (s scalar.Scalar) {
	// A parsed item is about this many times the size of a stored one.
	const expansion = 24
	if n.err == nil && dt.Storage().Elem().Kind() != dtype.KindNull {
		n.err = n.x.Reserve(len(data), expansion)
	}
	if n.err == nil {
		s, n.err = DecodeScalar(data, dt)
	}
	return s
}
