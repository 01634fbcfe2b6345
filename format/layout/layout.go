// Package layout is the contract for the ways in which a column is spread over a
// file's segments: in chunks, by field, behind a dictionary, under a zone map.
//
// A layout plugin opens a [Node] as a [Layout]. By opening each child through the
// node, it also tells the reader which rows that child serves. From that alone the
// reader splits scans, reads ahead, merges reads and accounts for bytes.
package layout

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
)

// Layout reads the rows of one node. It is safe for concurrent use.
type Layout interface {
	// Read returns the chosen rows, which are in bounds, as an array of the node's
	// dtype. It fetches only the segments that hold them, and leaves them encoded.
	Read(x *array.Exec, src Source, rows array.Rows) (array.Array, error)
}

// Fielded is a layout of structs whose fields can be read alone.
type Fielded interface {
	Layout
	// Field returns the node of field i.
	Field(i int) *Node
	// Valid returns the node of a bool for each row, false for nulls, or nil if there are none.
	Valid() *Node
}

// Zoned is a layout that keeps statistics of its rows.
type Zoned interface {
	Layout
	// Zones returns the statistics, or nil if none can be used.
	Zones(x *array.Exec, src Source) (*Zones, error)
}

// Zones is the statistics of consecutive runs of rows.
type Zones struct {
	// Stride is the rows in each zone. The last may have fewer.
	Stride int
	// Stats has an element for each zone.
	Stats []compute.Stats
}

// Source gives a layout its segments during one scan. It keeps what it has fetched
// until the scan has passed the node's rows, and keeps that alive for x.
type Source interface {
	// Bytes returns segment i of a node. They must not be changed.
	Bytes(x *array.Exec, n *Node, i int) ([]byte, error)
	// Array returns the array in segment i of a node, which has the node's dtype and length.
	Array(x *array.Exec, n *Node, i int) (array.Array, error)
	// Shared returns what build makes for a node, such as a dictionary, calling it once
	// for as long as the scan is within the node's rows. Its memory is never recycled.
	Shared(x *array.Exec, n *Node, build func(*array.Exec) (any, error)) (any, error)
}
