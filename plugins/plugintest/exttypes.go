package plugintest

import (
	"fmt"
	"slices"

	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/internal/support/safely"
	"github.com/vortex/vortex/plugins/internal/trial"
	"github.com/vortex/vortex/registry"
)

// checkExtType checks, if dt is one of the plugin's extension types, that what a file stores of it
// is read as the same type, and that damaged metadata or storage causes no panic.
func (c *checker) checkExtType(dt dtype.DType) error {
	if dt.Kind() != dtype.KindExtension {
		return nil
	}
	id, metadata := dt.Ext().ID(), dt.Ext().Metadata()
	if !slices.ContainsFunc(c.plugin.ExtTypes, func(t registry.ExtType) bool { return t.ID == id }) {
		return nil
	}
	c.seen[string(id)] = true
	if read, err := c.registry.ResolveType(dtype.Opaque(id, metadata, dt.Storage())); err != nil {
		return fmt.Errorf("the type %s is not read back: %w", dt, err)
	} else if !read.SameValues(dt) {
		return fmt.Errorf("the type %s is read back with other metadata or storage, as %s", dt, read)
	}
	dtypes := trial.DTypes(c.registry)
	for range 200 {
		c.report.Damaged++
		spoilt, storage := metadata, dt.Storage()
		var damage string
		if c.rng.IntN(3) == 0 {
			storage = oneOf(c.rng, dtypes...)
			damage = "stored as " + storage.String()
		} else {
			damage = "metadata " + (&victim{rng: c.rng}).spoil(&spoilt)
		}
		err := safely.Do(func() error {
			if read, err := c.registry.ResolveType(dtype.Opaque(id, spoilt, storage)); err == nil {
				_ = read.String()
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("after damage to %s (%s): %w", id, damage, err)
		}
	}
	return nil
}
