package registry

import (
	"github.com/vortex/vortex/format"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/support/safely"
)

// NamedType returns the non-nullable extension type that is spelled as it prints, such
// as "ipv4" or "vector<f32, 3>". A type with no metadata also goes by its ID.
// It returns false if no plugin knows the spelling.
func (r *Registry) NamedType(spelled string) (dtype.DType, bool, error) {
	for _, plugin := range r.extTypes.values() {
		t, err := plugin.named(spelled)
		if err != nil {
			return dtype.DType{}, true, format.Invalidf("type %q: %w", spelled, err)
		}
		if t != nil {
			dt, err := dtype.Extension(t)
			return dt, true, err
		}
	}
	return dtype.DType{}, false, nil
}

func (e ExtType) named(spelled string) (t dtype.ExtType, err error) {
	if e.Parse != nil {
		return e.Parse(spelled)
	}
	// A plugin that needs metadata or the stored dtype fails here, and so has no name.
	_ = safely.Do(func() error {
		plain, err := e.Read(nil, dtype.DType{})
		if err == nil && plain.Validate() == nil && (spelled == plain.String() || spelled == string(e.ID)) {
			t = plain
		}
		return err
	})
	return t, nil
}
