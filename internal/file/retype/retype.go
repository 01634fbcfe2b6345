// Package retype moves arrays between dtypes that differ only in their extension
// types: a type that a file stores as its storage, or in an older form.
package retype

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/compute"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/registry"
)

// Strip returns dt with each extension type that drop picks, at any depth, replaced by its storage.
// An extension type whose storage would change is dropped too.
func Strip(dt dtype.DType, drop func(dtype.ExtType) bool) dtype.DType {
	if dt.Kind() == dtype.KindExtension {
		if storage := Strip(dt.Storage(), drop); drop(dt.Ext()) || !storage.Equal(dt.Storage()) {
			return storage
		}
		return dt
	}
	stripped, _ := dt.MapChildren(func(child dtype.DType) (dtype.DType, error) { return Strip(child, drop), nil })
	return stripped
}

// SameStorage reports whether two dtypes are equal once every extension type is replaced by its storage.
func SameStorage(a, b dtype.DType) bool {
	all := func(dtype.ExtType) bool { return true }
	return a.Equal(b) || Strip(a, all).Equal(Strip(b, all))
}

// AsStored resolves the extension types of a stored dtype, except those whose storage
// has yet to be upgraded. It is the dtype in which the nodes can be read.
func AsStored(r *registry.Registry, stored dtype.DType) (dtype.DType, error) {
	if stored.Kind() != dtype.KindExtension {
		return stored.MapChildren(func(child dtype.DType) (dtype.DType, error) { return AsStored(r, child) })
	}
	resolved, err := r.ResolveType(stored)
	if err != nil || SameStorage(resolved, stored) {
		return resolved, err
	}
	storage, err := AsStored(r, stored.Storage())
	return dtype.Opaque(stored.Ext().ID(), stored.Ext().Metadata(), storage), err
}

// To returns a as values of dt. It decodes only the levels above those that differ.
func To(x *array.Exec, r *registry.Registry, a array.Array, dt dtype.DType) (array.Array, error) {
	if a.DType().Equal(dt) {
		return a, nil
	}
	if dt.Kind() == dtype.KindExtension {
		return wrap(x, r, a, dt)
	}
	c, err := array.Canonicalize(x, a, array.All(a))
	if err != nil {
		return nil, err
	}
	switch c := c.(type) {
	case *array.Wrapper:
		storage, err := To(x, r, c.Storage(), dt.Storage())
		if err != nil || !dt.HasStorage() {
			return storage, err
		}
		return array.TrustedWrap(dt, storage)
	case *array.Struct:
		fields := make([]array.Array, len(c.Fields()))
		for i := 0; i < min(len(fields), len(dt.Fields())) && err == nil; i++ {
			fields[i], err = To(x, r, c.Fields()[i], dt.Fields()[i].DType)
		}
		if err != nil {
			return nil, err
		}
		return array.NewStruct(dt, c.Len(), fields, c.Validity())
	case *array.List:
		return retypeList(x, r, c, dt)
	case *array.FixedSizeList:
		elements, err := To(x, r, c.Elements(), dt.Elem())
		if err != nil {
			return nil, err
		}
		return array.NewFixedSizeList(dt, c.Len(), elements, c.Validity())
	}
	return nil, format.Invalidf("values of %s are not %s", a.DType(), dt)
}

func retypeList(x *array.Exec, r *registry.Registry, list *array.List, dt dtype.DType) (array.Array, error) {
	// The list may be a few rows over the elements of a whole chunk.
	elements, offsets, err := compute.Flatten(x, list)
	if err == nil {
		elements, err = To(x, r, elements, dt.Elem())
	}
	if err != nil {
		return nil, err
	}
	return array.NewListFromOffsets(x, dt, elements, offsets, list.Validity())
}

func wrap(x *array.Exec, r *registry.Registry, a array.Array, dt dtype.DType) (array.Array, error) {
	if from := a.DType().Ext(); from != nil && from.ID() == dt.Ext().ID() {
		w, err := array.As[*array.Wrapper](x, a, array.All(a))
		if err != nil {
			return nil, err
		}
		a = w.Storage()
	}
	var err error
	if plugin, _ := r.ExtType(dt.Ext().ID()); plugin.Upgrade != nil && !SameStorage(a.DType(), dt) {
		a, err = plugin.Upgrade(x, dt.Ext(), a)
	} else {
		a, err = To(x, r, a, dt.Storage())
	}
	if err != nil {
		return nil, err
	}
	return array.Wrap(x, dt, a)
}
