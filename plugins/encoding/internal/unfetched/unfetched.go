// Package unfetched holds plain values whose buffer is fetched only as far as they are decoded.
package unfetched

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/wire"
)

// BuildFunc makes an array over values that lie end to end.
type BuildFunc func(x *array.Exec, data []byte, v array.Validity) (array.Array, error)

// Read returns the array of a node whose one buffer has a value of the given width for each row, and
// whose one child, if any, is the validity. If the buffer is in memory, that is what build makes of it.
func Read(x *array.Exec, n *wire.Node, width int, build BuildFunc) (array.Array, error) {
	data := n.RangedValues(0, n.Len, width)
	all, inMemory := data.InMemory()
	if !inMemory {
		return &values{array.NewBase(n.DType, n.Len), data, width, n.Valid(0), build}, n.Err()
	}
	validity := n.Validity(0)
	if n.Err() != nil {
		return nil, n.Err()
	}
	return build(x, all, validity)
}

type values struct {
	array.Base
	data  wire.Ranged
	width int
	valid array.Array
	build BuildFunc
}

func (*values) Encoding() array.Encoding { return "unfetched" }

func (a *values) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	return array.ValidityFrom(x, a.valid, rows)
}

func (a *values) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	validity, err := a.DecodeValidity(x, rows)
	if err != nil {
		return nil, err
	}
	data, err := a.data.Rows(rows, a.width)
	if err != nil {
		return nil, err
	}
	if start, end := rows.Bounds(); rows.IsRange() {
		return a.build(x, data[start*a.width:end*a.width], validity)
	}
	chosen, err := x.Alloc(rows.Len(), a.width)
	if err != nil {
		return nil, err
	}
	rows.Gather(chosen, data, a.width)
	return a.build(x, chosen, validity)
}
