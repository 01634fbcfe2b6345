package registry

import (
	"errors"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
)

// ExtType returns the plugin that reads the extension ID.
func (r *Registry) ExtType(id format.ExtID) (ExtType, bool) { return r.extTypes.get(id) }

// ArrowExtType returns the plugin that takes the named Arrow extension.
func (r *Registry) ArrowExtType(name string) (ExtType, bool) {
	for _, e := range r.extTypes.entries {
		if e.value.FromArrow != nil && e.value.ArrowName == name {
			return e.value, true
		}
	}
	return ExtType{}, false
}

// ResolveType returns a stored dtype with each opaque extension type, at any depth,
// replaced by the one that its plugin reads. Those with no plugin stay opaque.
// Storage that differs from the type's declaration is an error, unless the plugin upgrades it.
func (r *Registry) ResolveType(stored dtype.DType) (dtype.DType, error) {
	if !stored.IsOpaque() {
		return stored.MapChildren(r.ResolveType)
	}
	storage, err := r.ResolveType(stored.Storage())
	if err != nil {
		return stored, err
	}
	id, metadata := stored.Ext().ID(), stored.Ext().Metadata()
	plugin, ok := r.ExtType(id)
	if !ok {
		return dtype.Opaque(id, metadata, storage), nil
	}
	t, err := plugin.Read(metadata, storage.AsNonNullable())
	if errors.Is(err, format.ErrPlugin) {
		return stored, err
	}
	if err != nil {
		return stored, format.Corruptf("extension type %s over %s: %s", id, storage, err.Error())
	}
	dt, err := dtype.Extension(t)
	if err != nil {
		return stored, format.Stored(err)
	}
	if !dt.Storage().SameValues(storage) && plugin.Upgrade == nil {
		return stored, format.Corruptf("%s declares the storage %s, but is stored as %s", dt, dt.Storage(), storage.AsNonNullable())
	}
	return dt.WithNullable(stored.Nullable()), nil
}
