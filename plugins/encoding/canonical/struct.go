package canonical

import (
	"math"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
)

func readStruct(_ *array.Exec, n *wire.Node) (array.Array, error) {
	fields := make([]array.Array, len(n.DType.Fields()))
	n.Expect(0, len(fields), len(fields)+1)
	first := n.NumChildren() - len(fields)
	var validity array.Validity
	if first > 0 {
		validity = n.Validity(0)
	}
	for i, f := range n.DType.Fields() {
		fields[i] = n.DeferredChild(first+i, f.DType, n.Len)
	}
	return array.NewStruct(n.DType, n.Len, fields, validity)
}

func writeStruct(_ *array.Exec, a *array.Struct) (*wire.Parts, error) {
	return &wire.Parts{Children: append(withValidity(a.Validity()), wire.Children(a.Fields()...)...)}, nil
}

func readFixedList(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(0, 1, 2)
	size := n.DType.ListSize()
	n.Require(n.DType.Kind() == dtype.KindFixedSizeList && n.Len <= math.MaxInt/max(1, size), "cannot hold %d values of %s", n.Len, n.DType)
	return array.NewFixedSizeList(n.DType, n.Len, n.Child(0, n.DType.Elem(), n.Len*size), n.Validity(1))
}

func writeFixedList(_ *array.Exec, a *array.FixedSizeList) (*wire.Parts, error) {
	return &wire.Parts{Children: withValidity(a.Validity(), a.Elements())}, nil
}
