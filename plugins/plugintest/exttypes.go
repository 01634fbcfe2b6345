package plugintest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vortex/vortex/format/array"
	"github.com/vortex/vortex/format/dtype"
	"github.com/vortex/vortex/format/scalar"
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

// typeSamples returns values of each of the plugin's types that needs no metadata.
func (c *checker) typeSamples(x *array.Exec) (samples []array.Array) {
	for _, t := range c.plugin.ExtTypes {
		if dt, known, err := c.registry.NamedType(string(t.ID)); known && err == nil {
			samples = append(samples, generated(x, dt)...)
		}
	}
	return samples
}

// checkConversions checks that some values of one of the plugin's types come back from their text and from their Go values.
func (c *checker) checkConversions(x *array.Exec, a array.Array) error {
	dt := a.DType()
	if dt.Ext() == nil || !c.seen[string(dt.Ext().ID())] {
		return nil
	}
	if named, known, err := c.registry.NamedType(dt.Ext().String()); known && (err != nil || !named.SameValues(dt)) {
		return errors.Join(fmt.Errorf("the name %s does not give that type", dt.Ext()), err)
	}
	values, err := array.Scalars(x, array.Select(a, array.Range(0, min(a.Len(), 300))))
	for i := 0; err == nil && i < len(values); i++ {
		// A type has to admit zero, which stands under null parents, though it may be no real value.
		if !values[i].IsNull() && !values[i].Identical(scalar.Zero(dt)) {
			err = cmp.Or(checkText(values[i]), checkGoValue(values[i]))
		}
	}
	return err
}

func checkText(v scalar.Scalar) error {
	if _, ok := v.DType().Ext().(scalar.Parser); !ok {
		return nil
	}
	parsed, err := scalar.Parse(v.DType(), v.String())
	// Text does not keep the bits of a NaN.
	if err == nil && !parsed.Identical(v) && !(strings.Contains(v.String(), "NaN") && parsed.String() == v.String()) {
		err = fmt.Errorf("its storage becomes %s, not %s", parsed.Storage(), v.Storage())
	}
	if err != nil {
		return fmt.Errorf("the text %q does not parse back: %w", v, err)
	}
	return nil
}

// checkGoValue lets ToGo refuse a value that the Go type cannot hold.
func checkGoValue(v scalar.Scalar) error {
	valuer, ok := v.DType().Ext().(scalar.GoValuer)
	if !ok {
		return nil
	}
	value, err := valuer.ToGo(v.Storage())
	if err != nil {
		return nil
	}
	storage, err := valuer.FromGo(value)
	if err == nil {
		storage, err = storage.As(v.DType().Storage())
	}
	if err != nil || !storage.Identical(v.Storage()) {
		return errors.Join(fmt.Errorf("the Go value %v does not convert back to %s", value, v.Storage()), err)
	}
	return nil
}
