package decimal

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/wire"
	"github.com/vortex/vortex/registry"
)

// WidenPlugin only writes. It stores a Widen over a plain decimal array as a narrow
// vortex.decimal node, which every release reads, and decodes nothing to do so. Any
// other Widen is a [format.ErrUnsupported] until it has been through [Prepare].
func WidenPlugin() registry.Plugin {
	write := func(x *array.Exec, a *array.Widen) (*wire.Parts, error) {
		if child, ok := a.Child().(*array.Decimal); ok {
			return writeDecimal(x, child)
		}
		return nil, format.Unsupportedf("a Widen over a %s array of %s cannot be written as %s: call decimal.Prepare first",
			a.Child().Encoding(), a.Child().DType(), decimalID)
	}
	return registry.Plugin{Name: "widen", Writers: []registry.Writer{registry.WriterOf("widen", decimalID, write)}}
}

// Prepare returns a in a form that every edition can hold. Decimals become a plain array
// of the narrowest precision, under a Widen if need be; anything else becomes canonical.
func Prepare(x *array.Exec, a array.Array) (array.Array, error) {
	dt := a.DType()
	if dt.Kind() != dtype.KindDecimal {
		return array.Canonicalize(x, a, array.All(a))
	}
	if w, ok := a.(*array.Widen); ok {
		a = w.Child()
	}
	plain, err := array.As[array.Fixed](x, a, array.All(a))
	if err != nil {
		return nil, err
	}
	return array.NarrowDecimal(x, dt, plain.Data(), plain.DType().Width(), plain.Validity())
}

func readWiden(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(0, 1, 1)
	m := n.Fields()
	n.Require(m.Has(1) != m.Has(2), "the metadata must give the child either a primitive type or a precision")
	narrow := m.Integer(1)
	if m.Has(2) {
		var err error
		if narrow, err = dtype.Decimal(m.Count(2), n.DType.Scale()); err != nil {
			return nil, err
		}
	}
	child := n.Child(0, narrow.WithNullable(n.DType.Nullable()), n.Len)
	if n.Err() != nil {
		return nil, n.Err()
	}
	return array.NewWiden(n.DType, child)
}

func writeWiden(_ *array.Exec, a *array.Widen) (*wire.Parts, error) {
	narrow := a.Child().DType()
	metadata := wire.Message{}.PType(1, narrow)
	if narrow.Kind() == dtype.KindDecimal {
		metadata = wire.Message{}.Count(2, narrow.Precision())
	}
	return &wire.Parts{Metadata: metadata, Children: []wire.Child{{Array: a.Child(), Skip: []string{"vortex.decimal"}}}}, nil
}
