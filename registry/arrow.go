package registry

import (
	"errors"

	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
)

// ResolveArrow returns the dtype of an Arrow extension over the given storage. If no
// plugin takes the name, or the plugin answers [format.ErrUnsupported], the name
// and metadata are resolved as a file's would be, which keeps an unknown type opaque.
func (r *Registry) ResolveArrow(name, metadata string, storage dtype.DType) (dtype.DType, error) {
	if plugin, ok := r.ArrowExtType(name); ok {
		t, err := plugin.FromArrow(metadata, storage.AsNonNullable())
		if err == nil {
			dt, err := dtype.Extension(t)
			return dt.WithNullable(storage.Nullable()), err
		}
		if !errors.Is(err, format.ErrUnsupported) {
			return dtype.DType{}, format.Invalidf("Arrow extension %s over %s: %w", name, storage, err)
		}
	}
	return r.ResolveType(dtype.Opaque(format.ExtID(name), []byte(metadata), storage))
}
