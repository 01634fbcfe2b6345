package canonical

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
)

const (
	listEncoding     array.Encoding = "list"
	listViewEncoding array.Encoding = "stored_listview"
)

// list is lists as they are stored: offsets and sizes are encoded, and not yet checked.
type list struct {
	array.Base
	elements, offsets, valid array.Array
	// sizes is nil if the lists lie end to end, and there is one offset more than rows.
	sizes array.Array
}

func (a *list) Encoding() array.Encoding {
	if a.sizes == nil {
		return listEncoding
	}
	return listViewEncoding
}

func (a *list) Children() []array.Child {
	return []array.Child{
		{Name: "elements", Array: a.elements}, {Name: "offsets", Array: a.offsets},
		{Name: "sizes", Array: a.sizes}, {Name: "validity", Array: a.valid},
	}
}

func (a *list) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	return array.ValidityFrom(x, a.valid, rows)
}

func (a *list) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	validity, err := a.DecodeValidity(x, rows)
	if err != nil {
		return nil, err
	}
	limit := a.elements.Len()
	if start, end := rows.Bounds(); a.sizes == nil && rows.IsRange() {
		offsets, err := array.DecodeOffsets(x, a.offsets, array.Range(start, end+1), limit)
		if err != nil {
			return nil, err
		}
		return array.NewListFromOffsets(x, a.DType(), a.elements, offsets, validity)
	}
	offsets, err := array.DecodeOffsets(x, a.offsets, rows, limit)
	if err != nil {
		return nil, err
	}
	var sizes []uint32
	if a.sizes != nil {
		sizes, err = array.DecodeOffsets(x, a.sizes, rows, limit)
	} else {
		sizes, err = array.DecodeOffsets(x, a.offsets, rows.Shift(1), limit)
		for i := range sizes {
			sizes[i] -= offsets[i] // one that wraps fails the bounds check below
		}
	}
	if err != nil {
		return nil, err
	}
	return array.NewList(a.DType(), a.elements, offsets, sizes, validity)
}

func readList(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(0, 2, 3)
	n.RequireDType(n.DType.Kind() == dtype.KindList, "not a list")
	m := n.Fields()
	return &list{
		Base:     array.NewBase(n.DType, n.Len),
		elements: n.Child(0, n.DType.Elem(), m.Count(1)), offsets: n.Child(1, m.Integer(2), n.Len+1), valid: n.Valid(2),
	}, nil
}

func readListView(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(0, 3, 4)
	n.RequireDType(n.DType.Kind() == dtype.KindList, "not a list")
	m := n.Fields()
	return &list{
		Base:     array.NewBase(n.DType, n.Len),
		elements: n.Child(0, n.DType.Elem(), m.Count(1)), offsets: n.Child(1, m.Integer(2), n.Len),
		sizes: n.Child(2, m.Integer(3), n.Len), valid: n.Valid(3),
	}, nil
}

func writeList(_ *array.Exec, a *list) (*wire.Parts, error) {
	return &wire.Parts{
		Metadata: wire.Message{}.Count(1, a.elements.Len()).PType(2, a.offsets.DType()),
		Children: wire.Children(a.elements, a.offsets, a.sizes, a.valid),
	}, nil
}

func writeListView(x *array.Exec, a *list) (*wire.Parts, error) {
	parts, err := writeList(x, a)
	if err == nil {
		parts.Metadata = wire.Message(parts.Metadata).PType(3, a.sizes.DType())
	}
	return parts, err
}

// writeFlattened writes a canonical list end to end: that takes half the offsets, and every release reads it.
func writeFlattened(x *array.Exec, a *array.List) (*wire.Parts, error) {
	stored, err := flatten(x, a, false)
	if err != nil {
		return nil, err
	}
	return writeList(x, stored)
}

// flatten returns a as it is stored, with its lists end to end, and with sizes if asked.
func flatten(x *array.Exec, a *array.List, asView bool) (*list, error) {
	elements, offsets, err := compute.Flatten(x, a)
	if err != nil {
		return nil, err
	}
	stored := &list{Base: array.NewBase(a.DType(), a.Len()), elements: elements, valid: a.Validity().AsArray()}
	if asView {
		view, err := array.NewListFromOffsets(x, a.DType(), elements, offsets, a.Validity())
		if err != nil {
			return nil, err
		}
		if stored.sizes, err = array.Narrowest(x, array.FromSlice(view.Sizes())); err != nil {
			return nil, err
		}
		offsets = view.Offsets()
	}
	stored.offsets, err = array.Narrowest(x, array.FromSlice(offsets))
	return stored, err
}
