// Package list reads the layout in which Rust Vortex keeps the parts of lists apart. It is in no edition.
//
//	vortex.list
//	metadata  1: type of the offsets
//	children  the elements; rows+1 offsets into them; the validity, if the dtype is nullable
package list

import (
	"math"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/registry"
)

// Plugin returns the reader.
func Plugin() registry.Plugin {
	return registry.Plugin{Name: "layout/list", LayoutReaders: []registry.LayoutReader{{ID: "vortex.list", Open: open}}}
}

type lists struct {
	dt                       dtype.DType
	elements, offsets, valid *layout.Node
}

func open(n *layout.Node) (_ layout.Layout, err error) {
	m := wire.ParseFields(n.Stored.Metadata)
	offsetType, children := m.Integer(1), 2
	if n.DType.Nullable() {
		children++
	}
	if err := m.Err(); err != nil {
		return nil, err
	}
	if err := n.Expect(children, 0); err != nil {
		return nil, err
	}
	if offsets := n.Stored.Children[1].Len; n.DType.Kind() != dtype.KindList || max(0, offsets-1) != n.Len() {
		return nil, format.Corruptf("%d offsets for %d values of %s", offsets, n.Len(), n.DType)
	}
	l := &lists{dt: n.DType}
	if l.elements, err = n.OpenAside(0, "elements", layout.Lookup, n.DType.Elem()); err != nil {
		return nil, err
	}
	if l.offsets, err = n.OpenAside(1, "offsets", layout.Lookup, offsetType); err != nil {
		return nil, err
	}
	if n.DType.Nullable() {
		l.valid, err = n.OpenRows(2, "validity", dtype.Bool(), 0, n.Len())
	}
	return l, err
}

func (l *lists) Read(x *array.Exec, src layout.Source, rows array.Rows) (array.Array, error) {
	validity, err := l.validity(x, src, rows)
	if err != nil {
		return nil, err
	}
	starts, err := l.readOffsets(x, src, rows)
	if err != nil {
		return nil, err
	}
	ends, err := l.readOffsets(x, src, rows.Shift(1))
	if err != nil {
		return nil, err
	}
	offsets, err := packedOffsets(x, starts, ends)
	if err != nil {
		return nil, err
	}
	chosen, err := elementRows(x, starts, ends, int(offsets[len(starts)]))
	if err != nil {
		return nil, err
	}
	elements, err := l.elements.Read(x, src, chosen)
	if err != nil {
		return nil, format.Stored(err)
	}
	return array.NewListFromOffsets(x, l.dt, elements, offsets, validity)
}

func (l *lists) validity(x *array.Exec, src layout.Source, rows array.Rows) (array.Validity, error) {
	if l.valid == nil {
		return array.Validity{}, nil
	}
	valid, err := l.valid.Read(x, src, rows)
	if err != nil {
		return array.Validity{}, err
	}
	return array.ValidityFrom(x, valid, array.All(valid))
}

func (l *lists) readOffsets(x *array.Exec, src layout.Source, rows array.Rows) ([]uint64, error) {
	if rows.Len() == 0 {
		return nil, nil
	}
	stored, err := l.offsets.Read(x, src, rows)
	if err == nil {
		stored, err = compute.Cast(x, stored, dtype.U64.DType())
	}
	if err != nil {
		return nil, format.Stored(err)
	}
	offsets, err := array.As[array.Fixed](x, stored, array.All(stored))
	if err != nil {
		return nil, err
	}
	return array.Values[uint64](offsets), nil
}

// packedOffsets returns the offsets that the lists have when they lie end to end.
func packedOffsets(x *array.Exec, starts, ends []uint64) ([]uint32, error) {
	offsets, err := array.Make[uint32](x, len(starts)+1)
	if err != nil {
		return nil, err
	}
	offsets[0] = 0
	for i, start := range starts {
		if ends[i] < start || ends[i] > math.MaxInt/4 || i > 0 && start < ends[i-1] {
			return nil, format.Corruptf("the offsets of lists decrease, or are out of bounds, near %d", start)
		}
		if ends[i]-start > uint64(math.MaxInt32-offsets[i]) {
			return nil, format.Limitf("one array holds at most %d elements of lists", math.MaxInt32)
		}
		offsets[i+1] = offsets[i] + uint32(ends[i]-start)
	}
	return offsets, nil
}

// elementRows returns the rows from each start up to its end, which are count in all.
func elementRows(x *array.Exec, starts, ends []uint64, count int) (array.Rows, error) {
	if count == 0 {
		return array.Rows{}, nil
	}
	if whole := array.Range(int(starts[0]), int(ends[len(ends)-1])); whole.Len() == count {
		return whole, nil
	}
	if err := x.Reserve(count, 8); err != nil {
		return array.Rows{}, err
	}
	positions := make([]int, 0, count)
	for i, start := range starts {
		for row := int(start); row < int(ends[i]); row++ {
			positions = append(positions, row)
		}
	}
	return array.Positions(positions)
}
