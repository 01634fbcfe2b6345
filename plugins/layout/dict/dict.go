// Package dict is the layout in which many chunks of codes share one dictionary.
//
//	vortex.dict
//	metadata  1: type of the codes, 2: whether they are nullable; if absent, they are as the column is
//	children  values, codes
//
// The children are in the opposite order to those of the array of the same ID.
package dict

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/layout"
	"github.com/vortex/vortex/format/wire"
	encoding "github.com/vortex/vortex/plugins/encoding/dict"
	"github.com/vortex/vortex/registry"
)

const id format.LayoutID = "vortex.dict"

// Plugin returns the reader, and the stage "dict", which encodes text and binary for as long as they repeat.
func Plugin() registry.Plugin {
	return registry.Plugin{
		Name:          "layout/dict",
		LayoutReaders: []registry.LayoutReader{{ID: id, Open: open}},
		LayoutWriters: []registry.LayoutWriter{
			{Name: "dict", IDs: []format.LayoutID{id, "vortex.chunked", "vortex.flat"}, New: newWriter, Borrows: true},
		},
	}
}

type dict struct{ values, codes *layout.Node }

func open(n *layout.Node) (layout.Layout, error) {
	m := wire.ParseFields(n.Stored.Metadata)
	codeType := m.Integer(1).WithNullable(m.Bool(2) || !m.Has(2) && n.DType.Nullable())
	if err := m.Err(); err != nil {
		return nil, err
	}
	if err := n.Expect(2, 0); err != nil {
		return nil, err
	}
	values, err := n.OpenAside(0, "values", layout.Side, n.DType)
	if err != nil {
		return nil, err
	}
	codes, err := n.OpenRows(1, "codes", codeType, 0, n.Len())
	return dict{values, codes}, err
}

func (l dict) Read(x *array.Exec, src layout.Source, rows array.Rows) (array.Array, error) {
	values, err := src.Shared(x, l.values, func(x *array.Exec) (any, error) {
		values, err := l.values.ReadAll(x, src)
		return encoding.NewValues(values), err
	})
	if err != nil {
		return nil, err
	}
	codes, err := l.codes.Read(x, src, rows)
	if err != nil {
		return nil, err
	}
	return encoding.New(codes, values.(*encoding.Values))
}
