package toolkit

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/plugins/internal/positions"
)

// Patches holds the exceptions to an encoding: values that replace those at some
// increasing positions. A nil *Patches has none. In a parent's metadata they are a nested message:
//
//	1  the number of patches
//	2  an offset: position p patches row p-offset
//	3  the type of the positions
//	4  the length of the block offsets     } only if field 5 is present, and
//	5  the type of the block offsets       } never written: old readers lack them
//
// Their children are the positions, the values and, if declared, the block offsets,
// a search aid that this type does without.
type Patches struct {
	index  *positions.Index
	values array.Array
	offset int
	rows   int // the length of the parent
}

// ReadPatches reads the patches in the given metadata field of n, if it is present, with values
// of dt. Their children start at first; next is the child that follows them.
func ReadPatches(n *wire.Node, field, first int, dt dtype.DType) (p *Patches, next int) {
	parent := n.Fields()
	if !parent.Has(field) {
		return nil, first
	}
	m := parent.Message(field)
	count := m.Count(1)
	n.Require(count <= n.Len, "%d patches for %d rows", count, n.Len)
	p = &Patches{positions.ReadIndex(n, first, m, 3, count), n.Child(first+1, dt, count), m.Count(2), n.Len}
	if m.Has(5) && n.NumChildren() > first+2 {
		return p, first + 3
	}
	return p, first + 2
}

// NewPatches returns the patches that give values to the listed rows of an array of n, or nil if there are none.
func NewPatches(x *array.Exec, n int, rows []uint32, values array.Array) (*Patches, error) {
	if len(rows) == 0 {
		return nil, nil
	}
	index, err := positions.NewIndex(x, rows)
	return &Patches{index: index, values: values, rows: n}, err
}

// Values returns the values of all the patches.
func (p *Patches) Values() array.Array { return p.values }

// Offset returns what the stored positions are ahead of the rows by.
func (p *Patches) Offset() int { return p.offset }

// Children returns the parent's own children followed by those of the patches.
func (p *Patches) Children(own ...array.Child) []array.Child {
	if p == nil {
		return own
	}
	return append(own, array.Child{Name: "patch_positions", Array: p.index.Stored}, array.Child{Name: "patch_values", Array: p.values})
}

// Write appends the patches to the children of parts, and to its metadata as the given field.
func (p *Patches) Write(parts *wire.Parts, field int) {
	if p == nil {
		return
	}
	m := wire.Message{}.Count(1, p.values.Len())
	if p.offset != 0 {
		m = m.Count(2, p.offset)
	}
	parts.Metadata = wire.Message(parts.Metadata).Bytes(field, m.PType(3, p.index.Stored.DType()))
	parts.Children = append(parts.Children, p.index.Child(), wire.Child{Array: p.values})
}
