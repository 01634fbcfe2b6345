// Package positions holds lists of increasing rows, as patches and runs store them.
package positions

import (
	"slices"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/internal/kernel"
	"github.com/vortex/vortex/plugins/internal/deliver"
)

// Index searches an encoded array of increasing positions, such as those of patches
// or the ends of runs. It decodes and checks only the part that a search needs.
type Index struct {
	// Stored holds unsigned integers, and no nulls.
	Stored array.Array
	// marks are every stride-th position, and the last.
	marks array.Lazy[[]uint64]
}

// ReadIndex reads child i of n as count positions of the type in the given metadata field.
func ReadIndex(n *wire.Node, i int, m wire.Fields, typeField, count int) *Index {
	dt := m.Integer(typeField)
	n.Require(dt.PType().IsUnsigned(), "positions are %s, not unsigned integers", dt)
	return &Index{Stored: n.Child(i, dt, count)}
}

// NewIndex returns the index of increasing positions, in the narrowest type that holds them.
func NewIndex(x *array.Exec, positions []uint32) (*Index, error) {
	stored, err := array.Narrowest(x, array.FromSlice(positions))
	return &Index{Stored: stored}, err
}

// Child returns the positions as a child to write. They are distinct, which rules out several schemes.
func (ix *Index) Child() wire.Child {
	return wire.Child{Array: ix.Stored, Skip: []string{"vortex.dict", "vortex.runend", "fastlanes.rle", "vortex.sparse"}}
}

func (ix *Index) stride() int {
	const keepUpTo, leastStride, mostMarks = 1024, 256, 4096
	if n := ix.Stored.Len(); n > keepUpTo {
		return max(leastStride, n/mostMarks)
	}
	return 1
}

func (ix *Index) loadMarks(x *array.Exec) ([]uint64, error) {
	rows := array.All(ix.Stored)
	if n, stride := rows.Len(), ix.stride(); stride > 1 {
		list := make([]int, 0, n/stride+2)
		for row := 0; row < n-1; row += stride {
			list = append(list, row)
		}
		var err error
		if rows, err = array.Positions(append(list, n-1)); err != nil {
			return nil, err
		}
	}
	return ix.decode(x, rows)
}

func (ix *Index) decode(x *array.Exec, rows array.Rows) ([]uint64, error) {
	positions, _, err := deliver.Words(x, ix.Stored, rows)
	if err == nil && !kernel.Sorted(positions) {
		err = format.Corruptf("positions do not increase")
	}
	return positions, err
}

// Last returns the greatest position, or zero if there is none.
func (ix *Index) Last(x *array.Exec) (uint64, error) {
	marks, err := ix.marks.Get(x, ix.loadMarks)
	if err != nil || len(marks) == 0 {
		return 0, err
	}
	return marks[len(marks)-1], nil
}

// Window is a stretch of an [Index].
type Window struct {
	// First counts the positions before the stretch.
	First int
	// Positions never decrease, and must not be changed.
	Positions []uint64
	scratch   []byte
}

// Free recycles the memory of the window.
func (w Window) Free(x *array.Exec) { x.Free(w.scratch) }

// Between returns the positions from lo up to hi.
func (ix *Index) Between(x *array.Exec, lo, hi uint64) (w Window, err error) {
	if w.Positions, err = ix.marks.Get(x, ix.loadMarks); err != nil {
		return w, err
	}
	if stride := ix.stride(); stride > 1 {
		n := ix.Stored.Len()
		w.First = min(n-1, max(0, Below(w.Positions, lo)-1)*stride)
		end := min(n, Below(w.Positions, hi)*stride+1)
		if w.Positions, err = ix.decode(x, array.Range(w.First, end)); err != nil {
			return w, err
		}
		w.scratch = kernel.Bytes(w.Positions)
	}
	from, to := Below(w.Positions, lo), Below(w.Positions, hi)
	w.First, w.Positions = w.First+from, w.Positions[from:to]
	return w, nil
}

// Below counts the sorted positions that are less than limit.
func Below(positions []uint64, limit uint64) int {
	count, _ := slices.BinarySearch(positions, limit)
	return count
}

// Advance returns the first place at or after i in sorted positions that holds at least limit.
func Advance(positions []uint64, i int, limit uint64) int {
	// The place is usually near, so the search widens from i.
	reach := 1
	for ; i+reach <= len(positions) && positions[i+reach-1] < limit; reach *= 2 {
		i += reach
	}
	if reach == 1 {
		return i
	}
	return i + Below(positions[i:min(len(positions), i+reach)], limit)
}
