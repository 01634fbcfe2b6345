package canonical

import (
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
	"github.com/vortex/vortex/format/wire"
)

func readMap(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(0, 1, 1)
	n.RequireDType(n.DType.Kind() == dtype.KindMap, "not a map")
	return array.TrustedWrap(n.DType, n.Child(0, n.DType.Storage(), n.Len))
}

// writeMap writes the entries as a bare list view, the only form that Rust Vortex takes.
func writeMap(x *array.Exec, a *array.Wrapper) (*wire.Parts, error) {
	entries, ok := a.Storage().(*list)
	if !ok || entries.sizes == nil {
		lists, err := array.As[*array.List](x, a.Storage(), array.All(a))
		if err != nil {
			return nil, err
		}
		if entries, err = flatten(x, lists, true); err != nil {
			return nil, err
		}
	}
	return &wire.Parts{Children: wire.Children(entries)}, nil
}

const uncheckedEncoding array.Encoding = "unchecked_extension"

// unchecked is stored values of an extension type that checks them as they are decoded.
type unchecked struct {
	array.Base
	storage array.Array
}

func (*unchecked) Encoding() array.Encoding { return uncheckedEncoding }

func (a *unchecked) Children() []array.Child {
	return []array.Child{{Name: "storage", Array: a.storage}}
}

func (a *unchecked) DecodeValidity(x *array.Exec, rows array.Rows) (array.Validity, error) {
	return array.DecodeValidity(x, a.storage, rows)
}

func (a *unchecked) Decode(x *array.Exec, rows array.Rows) (array.Array, error) {
	storage, err := array.DecodeAll(x, array.Select(a.storage, rows))
	if err != nil {
		return nil, err
	}
	return array.Wrap(x, a.DType(), storage)
}

func readExt(_ *array.Exec, n *wire.Node) (array.Array, error) {
	n.Expect(0, 1, 1)
	n.RequireDType(n.DType.Kind() == dtype.KindExtension, "not an extension type")
	storage := n.Child(0, n.DType.Storage(), n.Len)
	if _, checks := n.DType.Ext().(scalar.Checker); checks {
		return &unchecked{array.NewBase(n.DType, n.Len), storage}, nil
	}
	return array.TrustedWrap(n.DType, storage)
}

func writeExt(_ *array.Exec, a *array.Wrapper) (*wire.Parts, error) {
	return &wire.Parts{Children: wire.Children(a.Storage())}, nil
}

func writeUnchecked(_ *array.Exec, a *unchecked) (*wire.Parts, error) {
	return &wire.Parts{Children: wire.Children(a.storage)}, nil
}
