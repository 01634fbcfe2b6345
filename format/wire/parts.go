package wire

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
)

// WriteFunc turns an array into one node, without decoding it. It declines by
// returning nil. The parts may share memory with the array and with x. Equal arrays
// must give equal bytes.
type WriteFunc func(x *array.Exec, a array.Array) (*Parts, error)

// Parts is a node whose children are still arrays. The writer goes on to write each
// child, and first compresses those that are canonical.
type Parts struct {
	ID       format.WireID
	Metadata []byte
	Buffers  []Buffer
	Children []Child
}

// Child is an array to be written under a node.
type Child struct {
	// Array is left out if it is nil, as a validity without nulls is.
	Array array.Array
	// Keep stops the compressor from encoding the array. Its own children are still compressed.
	Keep bool
	// Skip rules out schemes that cannot pay on this array, to save trying them. A wire ID
	// rules out every scheme that produces it, whoever wrote that; a name rules out one.
	// Entries that match nothing are ignored.
	Skip []string
}

// Children returns arrays as children that the compressor is free to encode.
func Children(arrays ...array.Array) []Child {
	children := make([]Child, len(arrays))
	for i, a := range arrays {
		children[i].Array = a
	}
	return children
}
